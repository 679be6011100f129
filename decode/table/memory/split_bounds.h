/*
 * For the first rows of an order: what row group statistics say of the first key in each split.
 * The splits that promise most are read first, and most of the others then need not be.
 */
#pragma once

#include "table/memory/row_order.h"
#include "table/memory/sort_key.h"

/* Start from zero. */
struct split_bounds {
    size_t *order; /* NULL if statistics cannot help */
    struct split_bound *by_split;
    const struct type *type;
};

MUST_CHECK enum status split_bounds_init(struct split_bounds *bounds, const struct row_order *order,
                                         struct error *error);
void split_bounds_release(struct split_bounds *bounds);

/* False if the split is sure to have no value within the bound. */
bool split_bounds_allow(const struct split_bounds *bounds, size_t split, struct sort_bound bound);
