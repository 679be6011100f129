/* Each file of a data set keeps its own types. Rows that are brought together take the schema's. */
#pragma once

#include "value/scalar.h"
#include "value/vector.h"

/* A copy of a schema's field with each variant as JSON text, since each file shreds its own way. */
MUST_CHECK enum status conform_schema(const struct field *field, struct arena *arena,
                                      struct field *out, struct error *error);

/* Whether values of the two types are stored alike. */
bool conform_keeps_values(const struct type *a, const struct type *b);

/* The one leaf that values may be rounded to. */
extern const struct field conform_nearest_double;

/*
 * Makes a vector into one of the leaf `wanted`, with the same values. If that is a string, the
 * vector may be of any shape. A value that the type cannot hold is ERR_UNSUPPORTED.
 */
MUST_CHECK enum status conform_leaf(struct vector *vector, const struct field *wanted,
                                    const struct scalar_options *options, struct arena *arena,
                                    struct error *error);
