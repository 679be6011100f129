/*
 * Which positions of an expansion come from which rows of its input. Threads share it.
 *
 * Each row group has as many positions as a column below the list has levels, which the footer
 * tells. Its rows take the first of them, so nothing is counted before the first row is read.
 * Where no footer tells, the rows are counted ahead.
 */
#pragma once

#include "table/steps/expansion.h"

struct expansion_map {
    size_t group_count;
    const struct expansion_point *groups; /* and then the end of the last */
    bool has_gaps;                        /* some positions may hold no row */

    /* One more than the position of every `stride`-th row of the input, once a reader passes it. */
    uint64_t stride;
    _Atomic uint64_t *checkpoints;
    struct arena arena;
};

/* Pins the map of an expansion that has its id and `lengths`. */
MUST_CHECK enum status expansion_map_get(struct expansion *expansion, struct cache_entry **entry,
                                         struct error *error);

size_t expansion_map_group_at(const struct expansion_map *map, uint64_t position);

/* The last known point of a group that is not past `position`. */
struct expansion_point expansion_map_find(const struct expansion_map *map, size_t group,
                                          uint64_t position);

/* Notes a point within a group if it is a checkpoint. Returns the row of the next checkpoint. */
uint64_t expansion_map_pass(const struct expansion_map *map, struct expansion_point point);
