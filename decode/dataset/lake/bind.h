/* Finds a lake's columns in one of its files. */
#pragma once

#include "dataset/lake/column.h"

/* The value that the log gives a column for a whole file. */
struct partition_value {
    const struct column *column;
    const void *constant; /* of the column's type; NULL for null */
};

struct partition {
    const struct partition_value *values;
    size_t count;
};

struct binding_rules {
    bool by_id;          /* stored names then only serve fields that have no id */
    bool partition_wins; /* over a column that the file has too */
};

/*
 * Makes the fields that read the columns of `schema` from a file with the fields of `stored`,
 * and leaves room for _file and _row behind them.
 */
MUST_CHECK enum status bind_columns(const struct column *schema, struct binding_rules rules,
                                    const struct field *stored, struct partition partition,
                                    struct arena *arena, struct field **fields,
                                    struct error *error);
