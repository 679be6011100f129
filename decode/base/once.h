/*
 * One thread computes, and the others wait for it, each for as long as its own waiter does.
 * A failure is not shared: the next thread tries for itself.
 */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

enum once_state {
    ONCE_IDLE,
    ONCE_BUSY,
    ONCE_AWAITED,
    ONCE_DONE,
};

/* Zeroed at first. A futex, so it needs no release and every cache entry can afford one. */
struct once {
    atomic_uint state;
};

typedef enum status once_fn(void *context, struct error *error);

/* Calls `compute` unless that has succeeded before. After OK, all that it wrote is visible. */
MUST_CHECK enum status once_run(struct once *once, once_fn *compute, void *context,
                                struct error *error);

/* Calls `compute` when no other thread is in it, for work that each caller takes a bit further. */
MUST_CHECK enum status once_take_turn(struct once *once, once_fn *compute, void *context,
                                      struct error *error);

/* The same, for a turn that outlasts a call. Any thread may end it. */
MUST_CHECK enum status once_begin_turn(struct once *once, struct error *error);
bool once_try_turn(struct once *once);
void once_end_turn(struct once *once);

bool once_is_done(const struct once *once);
