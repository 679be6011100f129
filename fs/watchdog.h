/*
 * A program cannot die while its request is with us, and the thread that serves it may be stuck in
 * a source that hangs. So one thread, which touches no source, answers for any program that is
 * being stopped, and ends the mount if the others cannot.
 */
#pragma once

#include <fuse_lowlevel.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/list.h"

struct watched_request {
    struct link link;
    fuse_req_t _Atomic fuse; /* NULL once somebody has taken it to answer */
    pid_t thread;            /* 0 if it is in another PID namespace */
    bool is_old;
};

struct watchdog {
    struct fuse_session *session;
    const char *mount_point;
    atomic_bool stopping;
    atomic_bool unmounted; /* set it once that is done in good order */
    sem_t alarm;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    struct link requests;
    bool asleep;
    bool dismissed;
};

void watchdog_init(struct watchdog *watchdog, struct fuse_session *session,
                   const char *mount_point);
MUST_CHECK enum status watchdog_start(struct watchdog *watchdog, struct error *error);
/* Call it last, when nothing that could hang is left to do. */
void watchdog_release(struct watchdog *watchdog);

void watchdog_watch(struct watchdog *watchdog, struct watched_request *request, fuse_req_t fuse);
void watchdog_forget(struct watchdog *watchdog, struct watched_request *request);

/* The right to answer, which only one thread gets. The others get NULL. */
static inline fuse_req_t watched_request_take(struct watched_request *request)
{
    return atomic_exchange(&request->fuse, NULL);
}

/* Fails every request, and soon ends the process if it has not ended. Safe in a signal handler. */
void watchdog_ask_to_stop(struct watchdog *watchdog);
