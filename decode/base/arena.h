/* Memory that is freed all at once. A zeroed arena is ready and has no limit. Not thread-safe. */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct arena {
    struct arena_chunk *chunks;
    size_t used;     /* bytes handed out since the last reset */
    size_t charged;  /* see arena_charge() */
    size_t reserved; /* bytes taken from malloc */
    size_t limit;    /* on `used` plus `charged`; 0 for none */
    bool is_batch;   /* the limit only bounds a batch, which can be tried with fewer rows */
    bool over_limit; /* an allocation since the last reset has failed for that reason */
};

void arena_release(struct arena *arena);

/* Takes back every allocation, keeping a modest amount of memory for the next round. */
void arena_reset(struct arena *arena);

/* Unset memory, aligned to 16, with SLACK readable bytes after it. NULL only on failure. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_zeroed(struct arena *arena, size_t count, size_t size);

#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define ARENA_ZEROED(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

/* Counts memory held elsewhere against the limit, until the next reset. False if past it. */
MUST_CHECK bool arena_charge(struct arena *arena, size_t bytes);

/* A copy with a NUL after it, so also a C string. `data` is NULL on failure. */
struct span arena_copy(struct arena *arena, struct span bytes);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

static inline char *arena_string(struct arena *arena, struct span text)
{
    return (char *)arena_copy(arena, text).data;
}

/* Explains a failed allocation: ERR_BATCH_FULL, ERR_LIMIT or ERR_MEMORY. */
static inline enum status arena_error(const struct arena *arena, struct error *error)
{
    if (arena->over_limit)
        return FAIL(error, arena->is_batch ? ERR_BATCH_FULL : ERR_LIMIT,
                    "needs more than the limit of %zu MiB", arena->limit / MIB);
    return error_memory(error);
}
