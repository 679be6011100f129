#include "sheet/widths.h"

#include "table/scan.h"
#include "value/json.h"

/* No number that a cell holds is wider. A column that reaches this is read no further. */
#define WIDEST 60
/* A cell may show more than a value's text: `.250` for `.25`, `1.0E+16` for `1e+16`. */
#define MARGIN 3
/* Bold letters, and the filter's button. */
#define HEADER_MARGIN 5

struct measuring {
    const struct scalar_options *options;
    const struct field *columns;
    size_t count;
    uint8_t *widths;
};

/* Bytes stand in for characters, which suits the scripts whose characters are twice as wide. */
static void widen(uint8_t *width, size_t needed)
{
    if (needed > *width)
        *width = (uint8_t)MIN(needed, WIDEST);
}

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

static enum status measure_column(const struct measuring *measuring, struct scan *scan,
                                  size_t column, struct error *error)
{
    struct arena *arena = scan_arena(scan);
    struct vector vector;
    TRY(scan_read(scan, &measuring->columns[column], &vector, error));
    TRY(vector_trim(&vector, arena, error));
    uint32_t *sizes = ARENA_ARRAY(arena, uint32_t, vector.entries + 1);
    if (!sizes)
        return arena_error(arena, error);
    sizes[vector.entries] = 0;
    TRY(measure_entries(&vector, measuring->options, arena, sizes, error));
    /* Unused entries must not count: which of them a batch has differs from run to run. */
    uint32_t longest = 0;
    for (size_t row = 0; row < vector.rows; row++)
        longest = MAX(longest, sizes[vector_entry(&vector, row)]);
    widen(&measuring->widths[column], (size_t)longest + MARGIN);
    return OK;
}

static enum status measure_batch(void *context, struct scan *scan, const struct batch *batch,
                                 struct error *error)
{
    const struct measuring *measuring = context;
    for (size_t i = 0; batch->rows && i < measuring->count; i++) {
        if (measuring->widths[i] < WIDEST)
            TRY(measure_column(measuring, scan, i, error));
    }
    return OK;
}

static enum status measure_part(struct measuring *measuring, const struct table *table,
                                struct part *part, struct error *error)
{
    if (part->first_row == part->end_row)
        return OK;
    TRY(field_flatten(&table->schema, &part->root, &part->arena, &measuring->columns,
                      &measuring->count, error));
    return scan_part(part, measure_batch, measuring, error);
}

static enum status measure_header(const struct table *table, uint8_t *widths, struct error *error)
{
    struct arena arena = {0};
    const struct field *columns;
    size_t count;
    enum status status =
        field_flatten(&table->schema, &table->schema, &arena, &columns, &count, error);
    for (size_t i = 0; status == OK && i < count; i++)
        widths[i] = (uint8_t)MIN(columns[i].name.size + HEADER_MARGIN, WIDEST);
    arena_release(&arena);
    return status;
}

enum status widths_find(struct table *table, const struct scalar_options *options, uint8_t *widths,
                        struct error *error)
{
    TRY(table_prepare(table, error));
    TRY(measure_header(table, widths, error));
    struct measuring measuring = {.options = options, .widths = widths};
    for (size_t i = 0; i < table->part_count; i++) {
        TRY(waiter_check(error));
        struct part part;
        enum status status = table_open_part(table, i, &part, error);
        if (status == OK)
            status = measure_part(&measuring, table, &part, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}
