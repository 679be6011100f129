/* Derivations that give each value of a leaf another form. */
#pragma once

#include "value/vector.h"

struct conversion {
    struct derivation derivation; /* its `apply` is conversion_apply() */
    /* From `count` values of field->input's type to as many of the field's own. */
    enum status (*convert)(const struct field *field, const void *values, size_t count, void *out,
                           struct error *error);
};

MUST_CHECK enum status conversion_apply(const struct field *field, const struct vector *input,
                                        struct arena *arena, struct vector *out,
                                        struct error *error);
