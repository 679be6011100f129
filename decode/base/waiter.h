/*
 * Cancellation. A thread works for at most one waiter, and long work asks now and then whether that
 * waiter is still there. It belongs to the thread, so that no loop or wait can be left out.
 */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

#define MILLISECOND_NS ((uint64_t)1000 * 1000)
#define SECOND_NS (1000 * MILLISECOND_NS)
#define WAITER_POLL_NS (40 * MILLISECOND_NS)

/* Embed it, zeroed but for `gave_up`. One thread uses it at a time. */
struct waiter {
    bool (*gave_up)(struct waiter *waiter); /* may be slow: called once per WAITER_POLL_NS */
    uint64_t next_poll_ns;
    bool gone;
};

/* One that gives up after so long. */
struct waiter waiter_for(uint64_t ns);

/* Makes this thread work for `waiter`, or for nobody if NULL. Returns the one before. */
struct waiter *waiter_swap(struct waiter *waiter);

/* ERR_CANCELLED once the thread's waiter has given up. Cheap enough to call per batch or file. */
MUST_CHECK enum status waiter_check(struct error *error);

/* Waits on a condition, but no longer than until the next poll; then checks the waiter. */
MUST_CHECK enum status waiter_wait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                   struct error *error);

uint64_t clock_ns(clockid_t clock);

static inline uint64_t clock_now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

static inline struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
}
