/* What a style makes of a table's fields: the columns, and the fixed text around their cells. */
#pragma once

#include "text/dialect.h"

struct layout {
    const struct field *columns;
    size_t count;
    const struct span *glue; /* count + 1, as join_rows() takes them */
    size_t glue_bytes;       /* in a row */
    struct span null;
};

/* `schema` and `root` are as for field_flatten(). */
MUST_CHECK enum status layout_init(struct layout *layout, const struct style *style,
                                   const struct field *schema, const struct field *root,
                                   struct arena *arena, struct error *error);

/* Appends what precedes the first row, and says whether the table has any column. */
MUST_CHECK enum status layout_header(const struct style *style, const struct field *schema,
                                     struct buffer *out, bool *has_columns, struct error *error);

/* One column's share of some rows. It does not depend on which other columns are there. */
struct column_size {
    uint32_t bytes; /* of the values that are not null */
    uint32_t nulls;
};

/* The length of a column's cells. */
static inline uint64_t layout_column_bytes(const struct layout *layout, struct column_size size)
{
    return size.bytes + (uint64_t)size.nulls * layout->null.size;
}
