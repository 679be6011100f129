#include "pruner.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define DRAIN_POLL_MS 1

/* A shell whose folder was pruned could no longer tell where it is. */
static void find_working_folders(struct buffer *serials)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        char path[sizeof entry->d_name + sizeof "/cwd"];
        snprintf(path, sizeof path, "%s/cwd", entry->d_name);
        struct statx facts;
        if (isdigit((unsigned char)path[0]) &&
            statx(dirfd(processes), path, AT_STATX_DONT_SYNC, STATX_INO, &facts) == 0)
            buffer_append(serials, &facts.stx_ino, sizeof facts.stx_ino);
    }
    closedir(processes);
}

static bool is_working_folder(void *context, ino_t serial)
{
    const struct buffer *serials = context;
    for (size_t i = 0; i < serials->size / sizeof(uint64_t); i++) {
        if (load_u64(serials->data, i) == serial)
            return true;
    }
    return false;
}

static void *prune(void *context)
{
    struct server *server = context;
    while (inodes_wait_for_excess(server->inodes)) {
        struct buffer serials = {0};
        find_working_folders(&serials);
        struct old_entry entry;
        while (inodes_take_oldest(server->inodes, is_working_folder, &serials, &entry))
            fuse_lowlevel_notify_inval_entry(server->session, entry.parent, entry.name,
                                             strlen(entry.name));
        buffer_release(&serials);
    }
    return NULL;
}

enum status pruner_start(struct server *server, pthread_t *pruner, struct error *error)
{
    /* libfuse's loop ends only if the signal reaches the thread that runs it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(pruner, NULL, prune, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code == 0 ? OK : error_system(error, code, "cannot start a thread");
}

/* The pruner may be waiting in the kernel for a folder whose lookup we have yet to answer. */
void pruner_stop(struct server *server, pthread_t pruner)
{
    inodes_stop_waiting(server->inodes);
    struct pollfd device = {.fd = fuse_session_fd(server->session), .events = POLLIN};
    fcntl(device.fd, F_SETFL, O_NONBLOCK);
    fuse_session_reset(server->session);

    struct fuse_buf request = {0};
    while (pthread_tryjoin_np(pruner, NULL) != 0) {
        if (poll(&device, 1, DRAIN_POLL_MS) > 0 &&
            fuse_session_receive_buf(server->session, &request) > 0)
            fuse_session_process_buf(server->session, &request);
    }
    free(request.mem);
}
