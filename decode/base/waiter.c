#include "base/waiter.h"

#include <time.h>

static _Thread_local struct waiter *current;

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static bool always(struct waiter *waiter)
{
    (void)waiter;
    return true;
}

struct waiter waiter_for(uint64_t ns)
{
    return (struct waiter){.gave_up = always, .next_poll_ns = clock_now_ns() + ns};
}

struct waiter *waiter_swap(struct waiter *waiter)
{
    struct waiter *before = current;
    current = waiter;
    return before;
}

enum status waiter_check(struct error *error)
{
    struct waiter *waiter = current;
    if (!waiter)
        return OK;
    uint64_t now = clock_now_ns();
    if (!waiter->gone && now >= waiter->next_poll_ns) {
        /* The first check only starts the clock, so short work never pays for a poll. */
        waiter->gone = waiter->next_poll_ns && waiter->gave_up(waiter);
        waiter->next_poll_ns = now + WAITER_POLL_NS;
    }
    return waiter->gone ? FAIL(error, ERR_CANCELLED, "interrupted") : OK;
}

enum status waiter_wait(pthread_cond_t *condition, pthread_mutex_t *lock, struct error *error)
{
    struct waiter *waiter = current;
    if (!waiter) {
        pthread_cond_wait(condition, lock);
        return OK;
    }
    if (!waiter->next_poll_ns)
        waiter->next_poll_ns = clock_now_ns() + WAITER_POLL_NS;
    const struct timespec deadline = timespec_of(waiter->next_poll_ns);
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline);
    if (!waiter->gone && clock_now_ns() < waiter->next_poll_ns)
        return OK;

    pthread_mutex_unlock(lock);
    enum status status = waiter_check(error);
    pthread_mutex_lock(lock);
    return status;
}
