/* Threads that take turns at jobs. One lock guards them and the state of all their jobs. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/list.h"

struct job {
    struct link link; /* start it with list_init() */
    /* Does one short task, dropping the lock meanwhile. False, at once, if there is none. */
    bool (*run)(struct job *job);
};

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t posted;
    struct link jobs;
    pthread_t *threads;
    unsigned most;
    unsigned started;
    unsigned idle;
    bool stopping;
};

MUST_CHECK enum status workers_init(struct workers *workers, unsigned most, struct error *error);
/* Waits for the tasks in progress. */
void workers_release(struct workers *workers);

/*
 * With the lock held: lists a job until it has no task, and gets one more thread going. An urgent
 * job goes first. False if there is no thread and none can be started.
 */
bool workers_post(struct workers *workers, struct job *job, bool urgent);

/* With the lock held: lists a job again, for the worker that calls. */
static inline void workers_relist(struct workers *workers, struct job *job)
{
    if (list_is_empty(&job->link))
        list_append(&workers->jobs, &job->link);
}

/* With the lock held. Tasks in progress go on. */
static inline void workers_withdraw(struct job *job)
{
    list_remove(&job->link);
}
