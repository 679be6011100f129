/* The `protocol` and `metaData` actions: whether we can read the table, and its columns. */
#pragma once

#include "dataset/lake/bind.h"
#include "dataset/lake/log_json.h"

struct partition_column {
    const struct column *column;
    struct span stored_name; /* its key in partitionValues */
};

struct delta_schema {
    struct column *root; /* zeroed, and provided by the caller */
    struct binding_rules rules;
    struct partition_column *partition_columns;
    size_t partition_column_count;
};

/* Either action may be NULL, which is an error. Nothing in `schema` points into them. */
MUST_CHECK enum status delta_schema_parse(const json_t *protocol, const json_t *metadata,
                                          struct arena *arena, struct delta_schema *schema,
                                          struct error *error);
