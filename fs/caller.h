/* The thread that made a FUSE request: its rights, and whether it still wants the answer. */
#pragma once

#include "server.h"

struct caller {
    struct server *server;
    struct watched_request watched;
    struct inode *inode; /* that the request is about */
    struct waiter waiter;
    struct request request;
    struct user user;
    gid_t *groups;
    enum status identified;
    struct error error;
};

void caller_begin(struct caller *caller, fuse_req_t fuse, fuse_ino_t number);
/* For a call that checks no rights, such as a read of an open file. */
void caller_begin_as_ourselves(struct caller *caller, fuse_req_t fuse, fuse_ino_t number);

/* The request, to answer; or NULL if the watchdog has. */
static inline fuse_req_t caller_take(struct caller *caller)
{
    return watched_request_take(&caller->watched);
}

/* Fails unless `request` carries the caller's rights, or those are at least ours. */
MUST_CHECK enum status caller_identify(struct caller *caller);

/* The bytes of the caller's inode, if it may read them. */
MUST_CHECK enum status caller_content(struct caller *caller, struct content **content);

/* An open file cannot be looked up again, so a change is a plain failure, and ends its inode. */
MUST_CHECK enum status caller_fail_open_file(struct caller *caller);

/* Whether it is one of our own threads, come by a bind mount inside the source. */
bool caller_is_us(const struct caller *caller);

/* Logs the failure in `caller->error`, and notes it for error.txt, if it deserves that. */
void caller_report(struct caller *caller);

/* Unless `status` is OK, reports the failure and replies with it. */
void caller_end(struct caller *caller, enum status status);
