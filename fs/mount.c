#include "mount.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "amendments.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/place.h"
#include "mount_point.h"
#include "pruner.h"
#include "stop.h"

/* A call that waits for a size keeps its thread, and must not keep others waiting. */
#define MAX_THREADS 4096
#define MAX_IDLE_THREADS 12
#define MAX_REQUEST_BYTES (128 * KIB)
#define MAX_BACKGROUND_REQUESTS 2048

static void serve_init(void *context, struct fuse_conn_info *connection)
{
    const struct server *server = context;
    /* With the first, reading would send GETATTR, and so wait for sizes. */
    connection->want &= ~(unsigned)(FUSE_CAP_AUTO_INVAL_DATA | FUSE_CAP_EXPORT_SUPPORT);
    /* Learning a file's size must not drop the pages that have been read. */
    connection->want |=
        connection->capable & (FUSE_CAP_EXPLICIT_INVAL_DATA | FUSE_CAP_PARALLEL_DIROPS);
    /* A link never changes, and each path through one would else ask for it again. */
    connection->want |= connection->capable & FUSE_CAP_CACHE_SYMLINKS;
    if (server->shared) {
        connection->want |= connection->capable & FUSE_CAP_POSIX_ACL;
        connection->want &= ~(unsigned)(FUSE_CAP_READDIRPLUS | FUSE_CAP_READDIRPLUS_AUTO);
    }
    /* Each thread gets a buffer of this size. It bounds reads too, but read-ahead asks no more. */
    connection->max_write = MAX_REQUEST_BYTES;
    connection->max_background = MAX_BACKGROUND_REQUESTS;
    connection->congestion_threshold = MAX_BACKGROUND_REQUESTS;
}

/* The kernel asks only once about a call that is missing here, such as FLUSH. */
static const struct fuse_lowlevel_ops operations = {
    .init = serve_init,
    .lookup = serve_lookup,
    .readlink = serve_readlink,
    .forget = serve_forget,
    .getattr = serve_getattr,
    .getxattr = serve_getxattr,
    .open = serve_open,
    .read = serve_read,
    .lseek = serve_lseek,
    .release = serve_release,
    .opendir = serve_opendir,
    .readdir = serve_readdir,
    .readdirplus = serve_readdirplus,
    .releasedir = serve_release,
};

PRINTF_LIKE(2, 0)
static void log_for_libfuse(enum fuse_log_level level, const char *format, va_list arguments)
{
    (void)level;
    char text[sizeof(struct error)];
    vsnprintf(text, sizeof text, format, arguments);
    log_line("%.*s", (int)strcspn(text, "\n"), text);
}

static enum status new_session(struct server *server, const struct mount_options *options,
                               const char *source, struct error *error)
{
    struct buffer list = {0};
    buffer_append_text(&list, "-osubtype=parquetfs,fsname=");
    for (const char *at = source; *at; at++) {
        if (*at == ',' || *at == '\\')
            buffer_append_byte(&list, '\\');
        buffer_append_byte(&list, (uint8_t)*at);
    }
    buffer_printf(&list, "%s%s,ro", options->fuse,
                  options->allow_other ? ",allow_other,default_permissions" : "");

    const char *words[] = {"parquetfs", buffer_string(&list)};
    struct fuse_args arguments = FUSE_ARGS_INIT(COUNT_OF(words), (char **)words);
    if (words[1])
        server->session = fuse_session_new(&arguments, &operations, sizeof operations, server);
    fuse_opt_free_args(&arguments);
    buffer_release(&list);
    return server->session ? OK : FAIL(error, ERR_USAGE, "cannot start a FUSE session");
}

/* Each open file holds its source open, for any number of callers. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static enum status run_loop(struct server *server, struct error *error)
{
    struct fuse_loop_config *config = fuse_loop_cfg_create();
    if (!config)
        return error_memory(error);
    fuse_loop_cfg_set_max_threads(config, MAX_THREADS);
    fuse_loop_cfg_set_idle_threads(config, MAX_IDLE_THREADS);

    pthread_t pruner;
    enum status status = pruner_start(server, &pruner, error);
    if (status == OK) {
        int result = fuse_session_loop_mt(server->session, config);
        if (result < 0)
            status = error_system(error, -result, "the connection to the kernel failed");
        pruner_stop(server, pruner);
    }
    fuse_loop_cfg_destroy(config);
    return status;
}

static enum status serve_mounted(struct server *server, bool foreground, struct error *error)
{
    TRY(amendments_install(server->session, error));
    if (fuse_daemonize(foreground) != 0)
        return FAIL(error, ERR_IO, "cannot go into the background; try -f");
    if (!foreground)
        log_to_syslog();
    server->process = getpid();
    server->may_linger = machine_cpus() > 1;
    raise_descriptor_limit();
    TRY(watchdog_start(&server->watchdog, error));
    return run_loop(server, error);
}

static enum status mount_session(struct server *server, const char *mount_point, bool foreground,
                                 struct error *error)
{
    if (access("/dev/fuse", R_OK | W_OK) != 0)
        return error_system(error, errno,
                            "cannot mount (`parquetfs cat` needs no mount): /dev/fuse");
    watchdog_init(&server->watchdog, server->session, mount_point);
    stop_on_signals(server);
    enum status status;
    if (fuse_session_mount(server->session, mount_point) == 0) {
        status = serve_mounted(server, foreground, error);
        fuse_session_unmount(server->session);
        server->watchdog.unmounted = true;
    } else {
        status = FAIL(error, ERR_IO, "%s: cannot mount, for the reason above", mount_point);
    }
    return status;
}

static enum status serve_root(struct server *server, const struct mount_options *options,
                              const struct tree_options *tree_options, const char *mount_point,
                              struct node *root, struct error *error)
{
    char source[PATH_MAX];
    if (!realpath(options->source, source) || access(source, R_OK) != 0)
        return error_system(error, errno, "%s", options->source);
    TRY(mount_point_check_source(mount_point, source, error));
    TRY(mount_point_check_source(mount_point, root->detail, error));

    TRY(tree_new(tree_options, &server->tree, error));
    server->inodes = inodes_new(root);
    server->lookahead = lookahead_new(server->tree);
    if (!server->inodes || !server->lookahead)
        return error_memory(error);
    TRY(new_session(server, options, root->detail, error));
    return mount_session(server, mount_point, options->foreground, error);
}

enum status mount_serve(const struct mount_options *options,
                        const struct tree_options *tree_options, struct error *error)
{
    char mount_point[PATH_MAX];
    TRY(mount_point_prepare(options->mount_point, mount_point, error));
    place_shun(mount_point);
    struct node *root;
    TRY(tree_root(options->source, &root, error));

    fuse_set_log_func(log_for_libfuse);
    struct server server = {.owner = geteuid(),
                            .shared = options->allow_other,
                            .size_first = options->size_first,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    list_init(&server.handles);
    enum status status = serve_root(&server, options, tree_options, mount_point, root, error);

    lookahead_free(server.lookahead);
    handles_release_all(&server);
    inodes_free(server.inodes);
    tree_free(server.tree);
    stop_on_signals(NULL);
    watchdog_release(&server.watchdog);
    if (server.session)
        fuse_session_destroy(server.session);
    node_release(&root);
    return status;
}
