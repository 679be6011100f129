/* Values of any shape as compact JSON, built a level at a time from the leaves up. */
#pragma once

#include "base/buffer.h"
#include "value/scalar.h"
#include "value/vector.h"

/* Whether JSON takes every value of the type just as scalar_write() gives it. */
bool json_is_always_bare(const struct type *type);

/* scalar_write(), then quotes and escapes for all that JSON does not write bare. */
MUST_CHECK enum status json_write_scalars(const struct type *type,
                                          const struct scalar_options *options, const void *values,
                                          size_t count, struct arena *arena, struct span *cells,
                                          struct error *error);

/* Sets cells[i] for each entry of a vector of any shape. */
MUST_CHECK enum status json_write(const struct vector *vector, const struct scalar_options *options,
                                  struct arena *arena, struct span *cells, struct error *error);

/* The same for a list or a map, as a field of CSV: in double quotes, and with its own doubled. */
MUST_CHECK enum status json_write_quoted(const struct vector *vector,
                                         const struct scalar_options *options, struct arena *arena,
                                         struct span *cells, struct error *error);

/* Appends what precedes member `index` of an object: `{"name":` or `,"name":`. */
void json_append_key(struct span name, size_t index, struct buffer *out);
