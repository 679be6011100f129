#include "sheet/widths.h"

#include "sheet/column_walk.h"
#include "value/json.h"

/* No number that a cell holds is wider. A column that reaches this is read no further. */
#define WIDEST 60
/* A cell may show more than a value's text: `.250` for `.25`, `1.0E+16` for `1e+16`. */
#define MARGIN 3
/* Bold letters, and the filter's button. */
#define HEADER_MARGIN 5

struct measuring {
    struct column_walk walk;
    const struct scalar_options *options;
    uint8_t *widths;
};

static enum status measure_entries(const struct vector *vector,
                                   const struct scalar_options *options, struct arena *arena,
                                   uint32_t *sizes, struct error *error)
{
    if (vector->field->shape == SHAPE_LEAF)
        return scalar_measure(&vector->field->type, options, vector->values, vector->entries, arena,
                              sizes, error);
    struct span *cells = ARENA_ARRAY(arena, struct span, vector->entries);
    if (!cells)
        return arena_error(arena, error);
    TRY(json_write(vector, options, arena, cells, error));
    for (size_t i = 0; i < vector->entries; i++)
        sizes[i] = (uint32_t)cells[i].size;
    return OK;
}

static bool may_widen(struct column_walk *walk, size_t column, const struct field *field)
{
    (void)field;
    return CONTAINER_OF(walk, struct measuring, walk)->widths[column] < WIDEST;
}

/* Bytes stand in for characters, which suits the scripts whose characters are twice as wide. */
static enum status widen(struct column_walk *walk, size_t column, const struct vector *vector,
                         struct arena *arena, struct error *error)
{
    const struct measuring *measuring = CONTAINER_OF(walk, struct measuring, walk);
    uint32_t *sizes = ARENA_ARRAY(arena, uint32_t, vector->entries);
    if (!sizes)
        return arena_error(arena, error);
    TRY(measure_entries(vector, measuring->options, arena, sizes, error));
    uint32_t width = measuring->widths[column];
    for (size_t i = 0; i < vector->entries; i++)
        width = MAX(width, sizes[i] + MARGIN);
    measuring->widths[column] = (uint8_t)MIN(width, WIDEST);
    return OK;
}

enum status widths_find(struct table *table, const struct scalar_options *options, uint8_t *widths,
                        struct error *error)
{
    TRY(table_prepare(table, error));
    for (size_t i = 0; i < table->schema.child_count; i++)
        widths[i] = (uint8_t)MIN(table->schema.children[i].name.size + HEADER_MARGIN, WIDEST);
    struct measuring measuring = {{may_widen, widen}, options, widths};
    return column_walk_run(&measuring.walk, table, error);
}
