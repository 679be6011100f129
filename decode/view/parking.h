/*
 * Renderers between tasks: an open part, and its place in the pages, are worth keeping for the next
 * one. They pin nothing. This is only the bookkeeping: the scheduler locks, and frees them.
 */
#pragma once

#include "text/renderer.h"

#define PARKING_ANY_PART SIZE_MAX

struct parked_renderer {
    struct renderer *renderer;
    const void *owner;
    size_t part;
    size_t bytes;
};

/* Zeroed at first. */
struct parking {
    struct buffer places; /* oldest first */
    size_t bytes;
};

/* False if memory is short. */
bool parking_add(struct parking *parking, struct parked_renderer parked);

/* The one that was parked last, since its memory is the warmest; or NULL. */
struct renderer *parking_take(struct parking *parking, const void *owner, size_t part);

/* The oldest, if there are more than the budget allows; or NULL. */
struct renderer *parking_take_excess(struct parking *parking, const struct budget *budget);
