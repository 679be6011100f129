/*
 * One field's values for a batch of rows.
 *
 * Rows point at entries through `slots`. That one indirection expresses nulls, dictionaries and
 * filtered rows alike, so the rest of the code handles all three with one loop.
 */
#pragma once

#include "value/field.h"

struct vector {
    const struct field *field; /* its shape, type and children's names describe this vector */
    size_t rows;
    size_t entries;
    const uint32_t *slots; /* each row's entry, `entries` for null; NULL if row i is entry i */

    const void *values;      /* leaf: one per entry, with SLACK behind them and their bytes */
    const uint32_t *offsets; /* list, map: entry i is child rows offsets[i] to offsets[i + 1] */
    const struct vector *children; /* as the field's; a struct's have one row per entry */

    /* Not zero if `values` is a dictionary that later batches share, so its text is worth keeping.
     */
    struct digest dictionary;
};

static inline size_t vector_entry(const struct vector *vector, size_t row)
{
    return vector->slots ? vector->slots[row] : row;
}

static inline bool vector_is_null(const struct vector *vector, size_t row)
{
    return vector_entry(vector, row) == vector->entries;
}

static inline bool vector_has_dictionary(const struct vector *vector)
{
    return vector->dictionary.low || vector->dictionary.high;
}

/* A vector of `rows` nulls in the shape of `field`. */
MUST_CHECK enum status vector_of_nulls(const struct field *field, size_t rows, struct arena *arena,
                                       struct vector *out, struct error *error);

/* Row i of `out` is row picks[i] of `input`, or null if that is input->rows. Shares the entries. */
MUST_CHECK enum status vector_take(const struct vector *input, const uint32_t *picks, size_t count,
                                   struct arena *arena, struct vector *out, struct error *error);

/* Child `index` of a struct, in the struct's rows. */
MUST_CHECK enum status vector_member(const struct vector *parent, size_t index, struct arena *arena,
                                     struct vector *out, struct error *error);

/* The same rows, with exactly one entry for each that is not null, in order, at every depth. */
MUST_CHECK enum status vector_compact(const struct vector *input, struct arena *arena,
                                      struct vector *out, struct error *error);

/* Compacts only if there are more entries than rows, so that work per entry is never wasteful. */
MUST_CHECK enum status vector_trim(struct vector *vector, struct arena *arena, struct error *error);

size_t vector_null_count(const struct vector *vector);
