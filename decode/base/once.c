#include "base/once.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/waiter.h"

static enum status run(struct once *once, once_fn *compute, void *context, unsigned on_success,
                       struct error *error)
{
    for (unsigned state = ONCE_IDLE;
         !atomic_compare_exchange_strong(&once->state, &state, ONCE_BUSY); state = ONCE_IDLE) {
        if (state == ONCE_DONE)
            return OK;
        TRY(waiter_check(error));
        const struct timespec patience = timespec_of(WAITER_POLL_NS);
        if (state == ONCE_AWAITED ||
            atomic_compare_exchange_strong(&once->state, &state, ONCE_AWAITED))
            syscall(SYS_futex, &once->state, FUTEX_WAIT_PRIVATE, ONCE_AWAITED, &patience);
    }
    enum status status = compute(context, error);
    if (atomic_exchange(&once->state, status == OK ? on_success : ONCE_IDLE) == ONCE_AWAITED)
        syscall(SYS_futex, &once->state, FUTEX_WAKE_PRIVATE, INT_MAX);
    return status;
}

enum status once_run(struct once *once, once_fn *compute, void *context, struct error *error)
{
    return once_is_done(once) ? OK : run(once, compute, context, ONCE_DONE, error);
}

enum status once_take_turn(struct once *once, once_fn *compute, void *context, struct error *error)
{
    return run(once, compute, context, ONCE_IDLE, error);
}

bool once_is_done(const struct once *once)
{
    return atomic_load(&once->state) == ONCE_DONE;
}
