/* Compares one column with another, row by row, as in `where/a!=$.b`. */
#pragma once

#include "table/steps/condition.h"
#include "value/vector.h"

/* Whether the relation means something for these types. Other pairs are compared as text. */
bool columns_are_comparable(enum relation relation, const struct field *a, const struct field *b);

/* Sets passes[i] to 1 if row i of `a` is in relation to that of `b`; to 0 if not, or on a null. */
MUST_CHECK enum status columns_compare(const struct condition *condition, struct vector a,
                                       struct vector b, struct arena *arena, uint8_t *passes,
                                       struct error *error);
