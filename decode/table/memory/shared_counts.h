/*
 * Counts of value groups that many threads add to. Each thread starts with a table of its own. Once
 * that outgrows the CPU's cache, the thread deals its rows into partitions by hash, and counts them
 * a partition at a time, in tables that all threads share. So each value is held only once.
 */
#pragma once

#include "table/memory/memory_limit.h"
#include "table/memory/memory_table.h"
#include "value/vector.h"

struct shared_counts;

/* `limit` must outlive it. NULL if memory is short. */
struct shared_counts *shared_counts_new(unsigned threads, struct memory_limit *limit);
void shared_counts_free(struct shared_counts *counts);

/* As group_counts_add(). */
MUST_CHECK enum status shared_counts_add(struct shared_counts *counts, unsigned thread,
                                         const struct vector *vectors, const struct field *wanted,
                                         size_t rows, const struct scalar_options *options,
                                         struct arena *arena, struct error *error);

/* Moves the groups to `rows`, in no fixed order. Each is its count, and then its values. */
MUST_CHECK enum status shared_counts_finish(struct shared_counts *counts, struct packed_rows *rows,
                                            struct error *error);
