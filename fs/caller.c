#include "caller.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

static bool gave_up(struct waiter *waiter)
{
    return !CONTAINER_OF(waiter, struct caller, waiter)->watched.fuse;
}

/* A group can take rights away as well as give them, so a caller's must be known. */
static enum status find_user(struct caller *caller, fuse_req_t fuse)
{
    const struct fuse_ctx *context = fuse_req_ctx(fuse);
    int count = fuse_req_getgroups(fuse, 0, NULL);
    if (count < 0)
        return ERR_DENIED;
    caller->groups = calloc((size_t)count + 1, sizeof *caller->groups);
    if (!caller->groups)
        return ERR_MEMORY;
    if (count > 0 && fuse_req_getgroups(fuse, count, caller->groups) != count)
        return ERR_DENIED;
    caller->groups[count] = context->gid;
    caller->user = (struct user){context->uid, caller->groups, (size_t)count + 1};
    caller->request.user = &caller->user;
    return OK;
}

/* The groups are read first: once the request is watched, another thread may free it. */
static void begin(struct caller *caller, fuse_req_t fuse, fuse_ino_t number, bool is_other_user)
{
    caller->server = server_of(fuse);
    caller->inode = inodes_get(caller->server->inodes, number);
    inodes_retain(caller->server->inodes, caller->inode);
    caller->request = (struct request){0};
    caller->groups = NULL;
    caller->identified = is_other_user ? find_user(caller, fuse) : OK;
    caller->waiter = (struct waiter){.gave_up = gave_up};
    waiter_swap(&caller->waiter);
    watchdog_watch(&caller->server->watchdog, &caller->watched, fuse);
}

void caller_begin_as_ourselves(struct caller *caller, fuse_req_t fuse, fuse_ino_t number)
{
    begin(caller, fuse, number, false);
}

void caller_begin(struct caller *caller, fuse_req_t fuse, fuse_ino_t number)
{
    uid_t user = fuse_req_ctx(fuse)->uid;
    begin(caller, fuse, number, user != server_of(fuse)->owner && user != 0);
}

enum status caller_identify(struct caller *caller)
{
    if (caller->identified == OK)
        return OK;
    return caller->identified == ERR_MEMORY ? error_memory(&caller->error)
                                            : access_refuse(&caller->error);
}

enum status caller_content(struct caller *caller, struct content **content)
{
    TRY(caller_identify(caller));
    return tree_content(caller->server->tree, caller->inode->node, &caller->request, content,
                        &caller->error);
}

enum status caller_fail_open_file(struct caller *caller)
{
    if (caller->error.status == ERR_CHANGED) {
        inodes_retire(caller->server->inodes, caller->inode);
        caller->error.status = ERR_IO;
    }
    return error_status(&caller->error);
}

bool caller_is_us(const struct caller *caller)
{
    return caller->watched.thread &&
           tgkill(caller->server->process, caller->watched.thread, 0) == 0;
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
        else if (caller->inode->parent)
            caller->inode->parent->stale_ns = clock_now_ns();
        fuse_req_t fuse = caller_take(caller);
        if (fuse)
            fuse_reply_err(fuse, code_for(caller));
    }
    waiter_swap(NULL);
    request_release(&caller->request);
    free(caller->groups);
    inodes_forget(caller->server->inodes, caller->inode, 1);
    watchdog_forget(&caller->server->watchdog, &caller->watched);
}
