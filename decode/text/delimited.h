/* The pieces of CSV and TSV, for dialects that are variations of them. See struct dialect. */
#pragma once

#include "text/dialect.h"

void csv_init(struct style *style);
struct span csv_delimiter(const struct style *style);

MUST_CHECK enum status delimited_write(const struct style *style, const struct type *type,
                                       const void *values, size_t count, struct arena *arena,
                                       struct span *cells, struct error *error);
MUST_CHECK enum status delimited_measure(const struct style *style, const struct type *type,
                                         const void *values, size_t count, struct arena *arena,
                                         uint32_t *sizes, bool *done, struct error *error);

/* The columns' names as a row. */
void delimited_header(const struct style *style, const struct field *columns, size_t count,
                      struct buffer *out);

/* As scalar_write(), with the style's decimal mark. */
MUST_CHECK enum status delimited_write_marked(const struct style *style, const struct type *type,
                                              const void *values, size_t count, struct arena *arena,
                                              struct span *cells, struct error *error);

/* Whether a string counts as a number, as the minimum in a summary may. */
bool delimited_is_number(const struct type *type, struct span text);
