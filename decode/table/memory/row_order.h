/* Finds which rows of a table come where in a sorted order, from its keys alone. */
#pragma once

#include "table/memory/memory_limit.h"
#include "table/splits.h"
#include "value/scalar.h"

struct row_order {
    struct table *table;         /* prepared; its columns are the keys */
    const struct field *keys;    /* its schema, from conform_schema() */
    const bool *descending;      /* by key */
    const struct splits *splits; /* counted */
    const struct scalar_options *options;
    struct memory_limit *limit; /* it gets back all that is claimed */
};

/*
 * Sets `*positions` to an array, to be freed, of the positions of the rows that a stable sort puts
 * in `range`. It holds no more keys than twice those between the range and the nearer end.
 */
MUST_CHECK enum status row_order_find(const struct row_order *order, struct row_range range,
                                      uint64_t **positions, struct error *error);
