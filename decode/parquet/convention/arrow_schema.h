/* An Arrow schema, from the IPC message that Arrow's writers put under "ARROW:schema". */
#pragma once

#include "base/arena.h"

/* Numbered as the members of the Type union in Schema.fbs. A field may have any other. */
enum arrow_type {
    ARROW_INT = 2,
    ARROW_DATE = 8,
    ARROW_TIME,
    ARROW_TIMESTAMP,
    ARROW_INTERVAL,
    ARROW_LIST,
    ARROW_STRUCT,
    ARROW_FIXED_SIZE_LIST = 16,
    ARROW_MAP,
    ARROW_DURATION,
    ARROW_LARGE_LIST = 21,
    ARROW_RUN_END_ENCODED,
    ARROW_LIST_VIEW = 25,
    ARROW_LARGE_LIST_VIEW,
};

enum arrow_unit {
    ARROW_SECONDS,
    ARROW_MILLIS,
    ARROW_MICROS,
    ARROW_NANOS,
};

/* A dictionary has the type of its values. */
struct arrow_field {
    struct span name;
    enum arrow_type type;
    enum arrow_unit unit; /* TIME, TIMESTAMP, DURATION */
    uint32_t bits;        /* INT */
    bool is_signed;
    struct span zone; /* TIMESTAMP */
    struct span extension;
    struct span extension_metadata;
    const struct arrow_field *children;
    size_t child_count;
};

/* Sets `root` to a struct of the columns, which points into `message`. Damage is ERR_CORRUPT. */
MUST_CHECK enum status arrow_schema_parse(struct span message, struct arena *arena,
                                          struct arrow_field *root, struct error *error);
