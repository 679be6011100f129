#include "value/conversion.h"

enum status conversion_apply(const struct field *field, const struct vector *input,
                             struct arena *arena, struct vector *out, struct error *error)
{
    struct vector used = *input;
    TRY(vector_trim(&used, arena, error));
    void *values = arena_alloc(arena, used.entries, type_width(&field->type));
    if (!values)
        return arena_error(arena, error);
    *out = (struct vector){.field = field,
                           .rows = used.rows,
                           .entries = used.entries,
                           .slots = used.slots,
                           .values = values};
    const struct conversion *conversion =
        CONTAINER_OF(field->derivation, const struct conversion, derivation);
    if (conversion->convert(field, used.values, used.entries, values, error) != OK)
        return error_prefix(error, "column %.*s", SPAN_PRINT(field->name));
    return OK;
}
