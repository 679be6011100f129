/* Repetition and definition levels as the shape of nested values. */
#pragma once

#include "base/cpu.h"
#include "parquet/rle.h"
#include "value/field.h"

/* Some rows' levels in one column. An array may be NULL as in struct column_batch. */
struct levels {
    size_t count;
    const uint8_t *definition;
    const uint8_t *repetition;
};

/* Which levels are a field's rows: the file's rows, a list's elements or a struct's values. */
struct level_scope {
    uint8_t repetition; /* at most this */
    uint8_t definition; /* at least this */
};

/* What a pass over levels finds. */
struct level_shape {
    size_t rows;
    size_t entries;
    size_t elements;
    bool broken; /* an element continues a list that is null or empty */
};

/* `slots` and `offsets` need room for one more than the levels, and SLACK. No array is NULL. */
struct levels_kernels {
    size_t (*count_from)(const uint8_t *levels, size_t count, uint8_t least);
    /* Sets a leaf's slots to the next of `indices`, or to `null`. Returns the number of rows. */
    size_t (*spread)(const uint8_t *definition, size_t count, uint8_t in_scope, uint8_t defined,
                     const uint32_t *indices, uint32_t null, uint32_t *slots);
    struct level_shape (*group)(struct levels levels, struct level_scope scope,
                                struct stored_levels stored, uint32_t *slots, uint32_t *offsets);
};
KERNEL_DECLARE(levels_kernels);

/* How many of the levels are `least` or more. */
static inline size_t levels_count_from(const uint8_t *levels, size_t count, uint8_t least)
{
    return KERNEL(levels_kernels)->count_from(levels, count, least);
}

/* Of the `available` repetition levels from `position`, how many precede the start of row `row`. */
MUST_CHECK bool levels_before_row(const struct rle_runs *runs, struct rle_position position,
                                  size_t available, size_t row, size_t *levels);
