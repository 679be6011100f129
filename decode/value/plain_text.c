#include "value/plain_text.h"

#include "value/escape.h"
#include "value/json.h"

enum status plain_text_of_entries(const struct vector *vector, const struct scalar_options *options,
                                  struct arena *arena, struct span **texts, struct error *error)
{
    struct span *cells = ARENA_ARRAY(arena, struct span, vector->entries);
    if (!cells)
        return arena_error(arena, error);
    *texts = cells;
    if (vector->field->shape != SHAPE_LEAF)
        return json_write(vector, options, arena, cells, error);

    const struct type *type = &vector->field->type;
    TRY(scalar_write(type, options, vector->values, vector->entries, arena, cells, error));
    bool binary = type->kind == TYPE_BINARY && options->binary == BINARY_ESCAPED;
    return escape_cells(escaping_plain(binary), cells, vector->entries, arena, error);
}
