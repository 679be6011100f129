/* Reads a stored leaf as the type that a lake's schema has for it now. */
#pragma once

#include "value/field.h"

/* Whether stored values of one type can be shown as the other. */
bool cast_is_possible(const struct type *stored, const struct type *wanted);

/*
 * Edits a leaf so that its text is that of `wanted`; the cast must be possible. Values are only
 * converted where their text changes: an INT32 under a `long` stays as it is stored.
 */
MUST_CHECK enum status cast_field(struct field *field, const struct type *wanted,
                                  struct arena *arena, struct error *error);

/* One value as an array of one `wanted`, fit for field.constant. */
MUST_CHECK enum status cast_constant(const struct type *stored, const void *value,
                                     const struct type *wanted, struct arena *arena,
                                     const void **constant, struct error *error);
