/* A dialect says how values and rows become text. A style is a dialect with the user's options. */
#pragma once

#include "base/buffer.h"
#include "value/escape.h"
#include "value/scalar.h"
#include "value/vector.h"

enum decimal_mark {
    DECIMAL_UNSET,
    DECIMAL_POINT,
    DECIMAL_COMMA,
};

/* The options that change text. Zeroed for the defaults. */
struct text_options {
    char delimiter[5]; /* one character in UTF-8; empty for a comma */
    const char *null;  /* NULL for an empty field */
    bool no_header;
    enum decimal_mark decimal; /* in the numbers of a CSV */
    struct scalar_options scalar;
};

struct style;

struct dialect {
    const char *name; /* unique; for the four text formats it is the extension */
    bool nested;      /* structs stay whole instead of becoming a column per member */

    /* Sets the style's `text`, `binary`, `null`, `quote_scalars` and `decimal_comma`. */
    void (*init)(struct style *style);

    /* Sets cells[i] to the field for value i. Nested values arrive as TYPE_JSON_TEXT. */
    enum status (*write)(const struct style *style, const struct type *type, const void *values,
                         size_t count, struct arena *arena, struct span *cells,
                         struct error *error);
    /* Optional. Sets their lengths alone and `*done`, for types where that is cheaper. */
    enum status (*measure)(const struct style *style, const struct type *type, const void *values,
                           size_t count, struct arena *arena, uint32_t *sizes, bool *done,
                           struct error *error);

    /* Optional. As `write`, straight from the entries of a list or a map. */
    enum status (*write_collections)(const struct style *style, const struct vector *vector,
                                     struct arena *arena, struct span *cells, struct error *error);

    /* Optional. Appends what precedes the first row. */
    void (*header)(const struct style *style, const struct field *columns, size_t count,
                   struct buffer *out);
    /* Appends what precedes column `index` in a row; for index == count, what ends the row. */
    void (*glue)(const struct style *style, const struct field *columns, size_t count, size_t index,
                 struct buffer *out);
};

extern const struct dialect dialect_csv, dialect_tsv, dialect_txt, dialect_jsonl;

/* Immutable once made. */
struct style {
    const struct dialect *dialect;
    struct text_options options;
    struct escaping text;
    struct escaping binary;
    struct buffer null;
    bool quote_scalars; /* the delimiter can occur in a number or a date */
    bool decimal_comma;
    struct digest id;
};

/* What `options` points to must outlive the style. */
MUST_CHECK enum status style_new(const struct dialect *dialect, const struct text_options *options,
                                 struct style **style, struct error *error);
void style_free(struct style *style);
