/* A pass over a table, for what a worksheet must know of whole columns before its first cell. */
#pragma once

#include "table/table.h"
#include "value/vector.h"

/* Embed it. Columns are numbered as by field_flatten(). */
struct column_walk {
    /* Whether to read a column, as the part at hand has it. False holds for the whole part. */
    bool (*wants)(struct column_walk *walk, size_t column, const struct field *field);
    /* Gets a batch with an entry for each row that is not null, and no others. */
    enum status (*visit)(struct column_walk *walk, size_t column, const struct vector *vector,
                         struct arena *arena, struct error *error);
};

/* For a prepared table. */
MUST_CHECK enum status column_walk_run(struct column_walk *walk, struct table *table,
                                       struct error *error);
