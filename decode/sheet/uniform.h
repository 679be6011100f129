/*
 * Sorting and filters go wrong in a column that mixes numbers with text. So a column that has any
 * value which a cell cannot hold exactly becomes text throughout.
 */
#pragma once

#include "table/table.h"
#include "text/dialect.h"
#include "view/store.h"

/*
 * The columns of `input`, as field_flatten() gives them, fit for dialect_worksheet. Preparing it
 * reads those that might have to be text, unless `store` knows. It and `style` must outlive the
 * table.
 */
MUST_CHECK enum status uniform_table_new(struct table *input, const struct style *style,
                                         struct store *store, struct table **table,
                                         struct error *error);
