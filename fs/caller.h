/* The thread that made a FUSE request: its rights, and whether it still wants the answer. */
#pragma once

#include "server.h"

struct caller {
    struct server *server;
    fuse_req_t fuse;
    struct inode *inode; /* that the request is about; it may be gone once that is answered */
    pid_t thread;        /* 0 if it is in another PID namespace */
    struct waiter waiter;
    struct request request;
    struct user user;
    gid_t *groups;
    struct error error;
};

void caller_begin(struct caller *caller, fuse_req_t fuse, fuse_ino_t number);

/* Makes the request carry the caller's rights, unless those are at least ours. */
MUST_CHECK enum status caller_identify(struct caller *caller);

/* Whether it is one of our own threads, come by a bind mount inside the source. */
bool caller_is_us(const struct caller *caller);

/* Logs the failure in `caller->error`, and notes it for error.txt, if it deserves that. */
void caller_report(struct caller *caller);

/* Unless `status` is OK, reports the failure and replies with it. */
void caller_end(struct caller *caller, enum status status);
