/* The memory that a result may take while it is made, and the refusal of one that needs more. */
#pragma once

#include "table/table.h"

/* Threads share it. */
struct memory_limit {
    const char *step; /* that makes the result */
    size_t most;
    atomic_size_t used;
    atomic_bool exceeded;
};

struct memory_limit memory_limit_of(const struct table *table, const char *step);

/* Counts `count` things of `size` bytes. Past the limit it is ERR_LIMIT, with what to do. */
MUST_CHECK enum status memory_claim(struct memory_limit *limit, uint64_t count, size_t size,
                                    struct error *error);

static inline void memory_give_back(struct memory_limit *limit, size_t bytes)
{
    limit->used -= bytes;
}
