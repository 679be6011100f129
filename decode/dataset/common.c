#include "dataset/common.h"

#include <stdio.h>

void error_advise(struct error *error, const char *advice)
{
    size_t size = strlen(error->text);
    snprintf(error->text + size, sizeof error->text - size, ". %s", advice);
}

const struct span *constant_of_bytes(struct span bytes, struct arena *arena)
{
    struct span *constant = ARENA_ARRAY(arena, struct span, 1);
    if (!constant)
        return NULL;
    *constant = arena_copy(arena, bytes);
    return constant->data ? constant : NULL;
}

int64_t type_whole_digits(const struct type *type)
{
    if (type->kind == TYPE_DECIMAL)
        return (int64_t)type->precision - type->scale;
    return (type_integer_bits(type) - (type->kind == TYPE_SIGNED)) * 301 / 1000 + 1; /* log10(2) */
}

bool field_is_annotated(const struct field *field, const char *annotation)
{
    return field->shape == SHAPE_LEAF && type_is_annotated(&field->type, annotation);
}
