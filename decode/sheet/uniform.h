/*
 * Sorting and filters go wrong in a column that mixes numbers with text. So a column that has any
 * value which a cell cannot hold exactly becomes text throughout.
 */
#pragma once

#include "table/table.h"
#include "value/scalar.h"

/*
 * The columns of `input`, as field_flatten() gives them, fit for dialect_worksheet. Preparing it
 * reads those that might have to be text. `options` must outlive it.
 */
MUST_CHECK enum status uniform_table_new(struct table *input, const struct scalar_options *options,
                                         struct table **table, struct error *error);
