/* The steps of a path, each a table over another. They come unprepared. */
#pragma once

#include "table/table.h"
#include "value/scalar.h"

bool step_is_name(const char *name);

/* For a step's name. One that takes no argument is given the empty one. */
bool step_has_argument(const char *name);

/*
 * Applies a step to a prepared table. `argument` is the path component, still percent-encoded.
 * A mistake in it is ERR_NOT_FOUND, with the position, what was expected and the nearest name.
 * Decodes nothing. `options` must outlive the table.
 */
MUST_CHECK enum status step_apply(struct table *input, const char *name, const char *argument,
                                  const struct scalar_options *options, struct table **table,
                                  struct error *error);

/* Rows `first` to `last` of a table, from 1, both included; none if `last` is below `first`. */
MUST_CHECK enum status step_rows(struct table *input, uint64_t first, uint64_t last,
                                 struct table **table, struct error *error);

/* The last `count` rows of a table. */
MUST_CHECK enum status step_last_rows(struct table *input, uint64_t count, struct table **table,
                                      struct error *error);

/* Columns [first, first + count) of a prepared table, as field_flatten() numbers and names them. */
MUST_CHECK enum status step_columns(struct table *input, size_t first, size_t count,
                                    struct table **table, struct error *error);
