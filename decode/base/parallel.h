/* A loop whose turns run on several threads. */
#pragma once

#include "base/error.h"

/* Goes on the first member of a struct that each thread has one of, so that none share a line. */
#define PARALLEL_LINE_BYTES 64
#define PARALLEL_STATE _Alignas(PARALLEL_LINE_BYTES)

/* A zeroed array of such structs, for free(). NULL if memory is short. */
void *parallel_states(unsigned threads, size_t size);

/* `thread` is below parallel_for()'s `threads`, and no two calls at once have the same. */
typedef enum status parallel_fn(void *context, size_t index, unsigned thread, struct error *error);

/*
 * Calls `body` for each index below `count`, starting them in order, on this thread and up to
 * `threads` - 1 others, all of which work for this thread's waiter. Fails as a plain loop would:
 * with the error of the lowest index that failed.
 */
MUST_CHECK enum status parallel_for(size_t count, unsigned threads, parallel_fn *body,
                                    void *context, struct error *error);
