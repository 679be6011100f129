#include "caller.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SIGNAL_BIT(signal) ((uint64_t)1 << ((signal)-1))
/* The kernel turns any fatal signal into SIGKILL. The others ask a program to stop. */
#define STOP_SIGNALS                                                                               \
    (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGQUIT) |        \
     SIGNAL_BIT(SIGHUP))

static uint64_t mask_in(const char *line, const char *key)
{
    size_t key_size = strlen(key);
    return strncmp(line, key, key_size) == 0 ? strtoull(line + key_size, NULL, 16) : 0;
}

/*
 * FUSE's own interrupts will not do: any signal sends one, programs do not expect EINTR from
 * stat() or read(), and none comes for the kernel's read-ahead.
 */
static bool is_being_stopped(pid_t thread)
{
    if (kill(thread, 0) != 0 && errno == ESRCH)
        return true;
    char path[sizeof "/proc/2147483647/status"];
    snprintf(path, sizeof path, "/proc/%d/status", thread);
    FILE *status = fopen(path, "re");
    if (!status)
        return false;

    bool exited = false;
    uint64_t pending = 0;
    uint64_t blocked = 0;
    for (char line[128]; fgets(line, sizeof line, status);) {
        exited |= strncmp(line, "State:\tZ", strlen("State:\tZ")) == 0;
        pending |= mask_in(line, "SigPnd:") | mask_in(line, "ShdPnd:");
        blocked |= mask_in(line, "SigBlk:");
    }
    fclose(status);
    return exited || (pending & ~blocked & STOP_SIGNALS);
}

static bool is_shutting_down(struct server *server)
{
    return fuse_session_exited(server->session) || atomic_load(&server->stopping);
}

static bool gave_up(struct waiter *waiter)
{
    const struct caller *caller = CONTAINER_OF(waiter, struct caller, waiter);
    return is_shutting_down(caller->server) || (caller->thread && is_being_stopped(caller->thread));
}

void caller_begin(struct caller *caller, fuse_req_t fuse, fuse_ino_t number)
{
    caller->server = server_of(fuse);
    caller->fuse = fuse;
    caller->inode = inodes_get(caller->server->inodes, number);
    caller->thread = fuse_req_ctx(fuse)->pid;
    caller->waiter = (struct waiter){.gave_up = gave_up};
    caller->request = (struct request){0};
    waiter_swap(&caller->waiter);
    caller->groups = NULL;
}

enum status caller_identify(struct caller *caller)
{
    const struct fuse_ctx *context = fuse_req_ctx(caller->fuse);
    if (context->uid == caller->server->owner || context->uid == 0)
        return OK;

    /* A group can take rights away as well as give them, so a caller's must be known. */
    int count = fuse_req_getgroups(caller->fuse, 0, NULL);
    if (count < 0)
        return access_refuse(&caller->error);
    caller->groups = calloc((size_t)count + 1, sizeof *caller->groups);
    if (!caller->groups)
        return error_memory(&caller->error);
    if (count > 0 && fuse_req_getgroups(caller->fuse, count, caller->groups) != count)
        return access_refuse(&caller->error);

    caller->groups[count] = context->gid;
    caller->user = (struct user){context->uid, caller->groups, (size_t)count + 1};
    caller->request.user = &caller->user;
    return OK;
}

bool caller_is_us(const struct caller *caller)
{
    return caller->thread && tgkill(caller->server->process, caller->thread, 0) == 0;
}

void caller_report(struct caller *caller)
{
    const struct error *error = &caller->error;
    bool refused = error->status == ERR_DENIED && error->system_code == 0;
    if (error->status != ERR_CANCELLED && error->status != ERR_NOT_FOUND && !refused)
        tree_report(caller->server->tree, caller->inode->node, error);
}

static int code_for(struct caller *caller)
{
    switch (caller->error.status) {
    case ERR_NOT_FOUND:
        return ENOENT;
    case ERR_DENIED:
        return EACCES;
    case ERR_MEMORY:
        return ENOMEM;
    case ERR_CHANGED:
        return ESTALE; /* on which the kernel looks the path up again */
    case ERR_CANCELLED:
        return is_shutting_down(caller->server) ? ENOTCONN : EINTR;
    default:
        return EIO;
    }
}

void caller_end(struct caller *caller, enum status status)
{
    if (status != OK) {
        /* A lookup that is tried again is no news. */
        if (status != ERR_CHANGED)
            caller_report(caller);
        fuse_reply_err(caller->fuse, code_for(caller));
    }
    waiter_swap(NULL);
    request_release(&caller->request);
    free(caller->groups);
}
