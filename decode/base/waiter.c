#include "base/waiter.h"

#include <time.h>

uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

enum status waiter_check(struct waiter *waiter, struct error *error)
{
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
