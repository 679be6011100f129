/* Whoever waits for long work. The work asks now and then whether it is still wanted. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

#define WAITER_POLL_NS ((uint64_t)40 * 1000 * 1000)

/* Embed it, zeroed but for `gave_up`. One thread uses it at a time. NULL waits for ever. */
struct waiter {
    bool (*gave_up)(struct waiter *waiter); /* may be slow: called once per WAITER_POLL_NS */
    uint64_t next_poll_ns;
    bool gone;
};

/* ERR_CANCELLED once the waiter has given up. Cheap enough to call per batch or per file. */
MUST_CHECK enum status waiter_check(struct waiter *waiter, struct error *error);

/* Waits on a condition, but no longer than until the next poll; then checks the waiter. */
MUST_CHECK enum status waiter_wait(struct waiter *waiter, pthread_cond_t *condition,
                                   pthread_mutex_t *lock, struct error *error);

/* CLOCK_MONOTONIC. */
uint64_t clock_now_ns(void);
