#include "base/once.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/waiter.h"

/* Returns at once, without the turn, if the work is done. */
enum status once_begin_turn(struct once *once, struct error *error)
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
    return OK;
}

bool once_try_turn(struct once *once)
{
    return atomic_compare_exchange_strong(&once->state, &(unsigned){ONCE_IDLE}, ONCE_BUSY);
}

static void leave(struct once *once, unsigned state)
{
    if (atomic_exchange(&once->state, state) == ONCE_AWAITED)
        syscall(SYS_futex, &once->state, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void once_end_turn(struct once *once)
{
    leave(once, ONCE_IDLE);
}

static enum status run(struct once *once, once_fn *compute, void *context, unsigned on_success,
                       struct error *error)
{
    TRY(once_begin_turn(once, error));
    if (once_is_done(once))
        return OK;
    enum status status = compute(context, error);
    leave(once, status == OK ? on_success : ONCE_IDLE);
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
