/*
 * The values of a table's first column as files, each found by its row's number. What is known of
 * them is kept in the cache, in blocks of rows; their bytes are read when they are wanted.
 */
#pragma once

#include "base/buffer.h"
#include "table/table.h"

struct value_file {
    const char *extension; /* static; NULL if the value is null, and so no file */
    uint64_t position;     /* in the part */
    uint32_t size;
    uint32_t part;
};

/* Start with `table`, which is prepared, and zero the rest. One thread uses it at a time. */
struct value_files {
    struct table *table;
    uint64_t rows; /* set by value_files_open() */

    /* Private. */
    struct cache_entry *splits;
    struct cache_entry *block;
};

/* Whether a column can be shown as files. */
static inline bool value_files_suit(const struct field *column)
{
    return column->shape == SHAPE_LEAF &&
           (column->type.kind == TYPE_BINARY || column->type.kind == TYPE_STRING);
}

/* Counts the rows, which takes only the footers unless there are filters. */
MUST_CHECK enum status value_files_open(struct value_files *files, struct error *error);
void value_files_release(struct value_files *files);

/* `row` counts from 0, and is below `rows`. */
MUST_CHECK enum status value_files_find(struct value_files *files, uint64_t row,
                                        struct value_file *file, struct error *error);

/* Appends a file's bytes. */
MUST_CHECK enum status value_files_read(const struct value_files *files, struct value_file file,
                                        struct buffer *out, struct error *error);
