/* Distinct names for a table's columns, as files or in SQL. Immutable once made. */
#pragma once

#include <limits.h>

#include "base/buffer.h"
#include "dataset/digest_map.h"
#include "value/field.h"

/* A column's file has one name, so that must leave room for the longest extension. */
#define MAX_FILE_STEM_BYTES (NAME_MAX - (sizeof ".jsonl" - 1))

struct name_rules {
    size_t max_bytes; /* at most MAX_FILE_STEM_BYTES */
    bool is_file_name;
    const char *const *reserved; /* up to a NULL; may be NULL itself */
};

struct column_names {
    struct arena arena;
    size_t count;
    const struct field *columns; /* from field_flatten(); they point into the schema */
    const char **names;
    struct digest_map positions;
};

MUST_CHECK enum status column_names_new(const struct field *schema, const struct name_rules *rules,
                                        struct column_names **names, struct error *error);
void column_names_free(struct column_names *names);

/* Sets the column's position, from 0. */
bool column_names_find(const struct column_names *names, struct span name, size_t *index);

/* Appends `name` with NUL and the bytes that are not UTF-8 percent-encoded. */
void name_make_valid(struct span name, struct buffer *out);

/* How much of a UTF-8 `name` fits in `limit` bytes without splitting a character. */
size_t name_fit(struct span name, size_t limit);
