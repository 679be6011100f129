#include "pruner.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/thread.h"
#include "stop.h"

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

/* A signal to stop that comes meanwhile is held back: see stop.h. */
static void prune_oldest(struct server *server, struct buffer *spared)
{
    struct old_entry entry;
    atomic_store(&server->pruning, true);
    while (!atomic_load(&server->watchdog.stopping) &&
           inodes_take_oldest(server->inodes, is_working_folder, spared, &entry))
        fuse_lowlevel_notify_inval_entry(server->session, entry.parent, entry.name,
                                         strlen(entry.name));
    atomic_store(&server->pruning, false);
    stop_if_asked(server);
}

static void *prune(void *context)
{
    struct server *server = context;
    while (!atomic_load(&server->watchdog.stopping) && inodes_wait_for_excess(server->inodes)) {
        struct buffer serials = {0};
        find_working_folders(&serials);
        prune_oldest(server, &serials);
        buffer_release(&serials);
    }
    return NULL;
}

enum status pruner_start(struct server *server, pthread_t *pruner, struct error *error)
{
    return thread_start(pruner, prune, server, error);
}

void pruner_stop(struct server *server, pthread_t pruner)
{
    inodes_stop_waiting(server->inodes);
    pthread_join(pruner, NULL);
}
