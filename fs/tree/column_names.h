/* The file names in columns/, without their extensions. Immutable once made. */
#pragma once

#include <locale.h>

#include "dataset/digest_map.h"
#include "value/field.h"

struct column_names {
    struct arena arena;
    size_t count;
    const char **names; /* in the order of field_flatten() */
    struct digest_map positions;
};

/* `unicode` says which letters differ only in case. */
MUST_CHECK enum status column_names_new(const struct field *schema, locale_t unicode,
                                        struct column_names **names, struct error *error);
void column_names_free(struct column_names *names);

/* Sets the column's position, from 0. */
bool column_names_find(const struct column_names *names, struct span name, size_t *index);

/* How much of a UTF-8 `name` fits in `limit` bytes without splitting a character. */
size_t name_fit(struct span name, size_t limit);
