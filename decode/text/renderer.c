#include "text/renderer.h"

#include <stdlib.h>

#include "text/cells.h"

static enum status open_part(struct renderer *renderer, struct table *table, size_t index,
                             struct error *error)
{
    struct part *part = &renderer->part;
    TRY(table_open_part(table, index, part, error));
    if (part->first_row == part->end_row)
        return OK;

    TRY(layout_init(&renderer->layout, renderer->style, &table->schema, &part->root, &part->arena,
                    error));
    size_t count = renderer->layout.count;
    renderer->tally.columns = ARENA_ZEROED(&part->arena, struct column_tally, count);
    renderer->dictionaries = ARENA_ZEROED(&part->arena, struct dictionary_text, count);
    return renderer->tally.columns && renderer->dictionaries ? OK : error_memory(error);
}

enum status renderer_new(struct table *table, size_t index, const struct style *style,
                         struct renderer **renderer, struct error *error)
{
    struct renderer *made = malloc(sizeof *made);
    if (!made)
        return error_memory(error);
    *made = (struct renderer){.style = style, .cache = table->cache};
    enum status status = open_part(made, table, index, error);
    if (status == OK)
        *renderer = made;
    else
        renderer_free(made);
    return status;
}

size_t renderer_working_bytes(const struct renderer *renderer)
{
    return renderer->scan ? scan_working_bytes(renderer->scan) : 0;
}

void renderer_pause(struct renderer *renderer)
{
    if (!renderer->scan)
        return;
    scan_pause(renderer->scan);
    for (size_t i = 0; i < renderer->layout.count; i++)
        cache_release(&renderer->dictionaries[i].entry, CACHE_KEEP);
}

void renderer_free(struct renderer *renderer)
{
    if (!renderer)
        return;
    for (size_t i = 0; renderer->scan && i < renderer->layout.count; i++)
        dictionary_text_leave(&renderer->dictionaries[i], renderer->cache,
                              pace_hint(renderer->pace));
    scan_free(renderer->scan);
    part_release(&renderer->part);
    free(renderer);
}

static enum status start_scan(struct renderer *renderer, struct error *error)
{
    if (renderer->scan)
        return OK;
    TRY(scan_new(&renderer->part, &renderer->scan, error));
    scan_expect(renderer->scan, renderer->layout.columns, renderer->layout.count);
    return OK;
}

enum status renderer_estimate(struct renderer *renderer, uint64_t row,
                              struct row_estimate *estimate, struct error *error)
{
    TRY(start_scan(renderer, error));
    *estimate = scan_estimate(renderer->scan, row);
    estimate->text_bytes += renderer->layout.glue_bytes;
    return OK;
}

static enum status make_cells(struct renderer *renderer, struct scan *scan,
                              struct cell_result *results, struct error *error)
{
    const struct layout *layout = &renderer->layout;
    const struct cell_job job = {.style = renderer->style,
                                 .null = layout->null,
                                 .cache = renderer->cache,
                                 .hint = pace_hint(renderer->pace),
                                 .arena = scan_arena(scan),
                                 .lengths_only = !renderer->out};
    for (size_t i = 0; i < layout->count; i++) {
        struct vector vector;
        TRY(scan_read(scan, &layout->columns[i], &vector, error));
        if (cells_make(&job, vector, layout->glue[i + 1], &renderer->dictionaries[i], &results[i],
                       error) != OK)
            return error_prefix(error, "column %.*s: row group %zu",
                                SPAN_PRINT(layout->columns[i].name), scan_group(scan));
    }
    return OK;
}

static enum status write_rows(struct renderer *renderer, const struct cell_result *results,
                              size_t rows, size_t bytes, struct arena *arena, struct error *error)
{
    const struct layout *layout = &renderer->layout;
    struct column_text *columns = ARENA_ARRAY(arena, struct column_text, layout->count);
    if (!columns)
        return arena_error(arena, error);
    for (size_t i = 0; i < layout->count; i++)
        columns[i] = results[i].text;

    uint8_t *end = buffer_reserve(renderer->out, bytes);
    if (!end)
        return error_memory(error);
    TRY(join_rows(columns, layout->glue, layout->count, rows, arena, end, NULL, error));
    renderer->out->size += bytes;
    return OK;
}

static void add_to_tally(struct renderer *renderer, const struct batch *batch,
                         const struct cell_result *results, uint64_t bytes)
{
    struct tally *tally = &renderer->tally;
    if (tally->rows == 0)
        tally->first_row = batch->first_row;
    tally->end_row = batch->end_row;
    tally->rows += batch->rows;
    tally->bytes += bytes;
    for (size_t i = 0; i < renderer->layout.count; i++) {
        tally->columns[i].bytes += (uint32_t)results[i].bytes;
        tally->columns[i].nulls += (uint32_t)results[i].nulls;
        tally->costly_bytes += results[i].costly ? results[i].bytes : 0;
    }
}

static enum status render_rows(struct renderer *renderer, struct scan *scan,
                               const struct batch *batch, struct error *error)
{
    const struct layout *layout = &renderer->layout;
    struct arena *arena = scan_arena(scan);
    struct cell_result *results = ARENA_ARRAY(arena, struct cell_result, layout->count);
    if (!results)
        return arena_error(arena, error);
    TRY(make_cells(renderer, scan, results, error));

    uint64_t bytes = batch->rows * layout->glue_bytes;
    for (size_t i = 0; i < layout->count; i++)
        bytes += results[i].bytes + results[i].nulls * layout->null.size;
    /* Charged even when only measured, so that blocks come out small enough to write. */
    if (!arena_charge(arena, bytes))
        return arena_error(arena, error);
    if (renderer->out)
        TRY(write_rows(renderer, results, batch->rows, bytes, arena, error));
    add_to_tally(renderer, batch, results, bytes);
    return OK;
}

static enum status render_batch(void *context, struct scan *scan, const struct batch *batch,
                                struct error *error)
{
    struct renderer *renderer = context;
    if (batch->rows)
        TRY(render_rows(renderer, scan, batch, error));
    renderer->tally.scanned_rows += batch->end_row - batch->first_row;
    return OK;
}

enum status renderer_step(struct renderer *renderer, uint64_t *row, uint64_t end,
                          struct buffer *out, struct error *error)
{
    TRY(start_scan(renderer, error));
    scan_set_pace(renderer->scan, renderer->pace);
    renderer->out = out;
    uint64_t loaded_before = scan_loaded_bytes(renderer->scan);
    TRY(scan_step(renderer->scan, row, end, render_batch, renderer, error));
    renderer->tally.page_bytes += scan_loaded_bytes(renderer->scan) - loaded_before;
    return OK;
}

void renderer_clear(struct renderer *renderer)
{
    struct column_tally *columns = renderer->tally.columns;
    renderer->tally = (struct tally){.columns = columns};
    for (size_t i = 0; i < renderer->layout.count; i++)
        columns[i] = (struct column_tally){0};
}
