#include "text/renderer.h"

#include <stdlib.h>

#include "text/cells.h"

/*
 * A wide table is joined a strip of columns at a time, so that the work stays in the L2 cache.
 * That costs one more copy, which two strips do not repay.
 */
#define STRIP_COLUMNS 32
#define MOST_STRIP_COLUMNS ((size_t)2 * STRIP_COLUMNS)

static const uint8_t strip_end[1 + SLACK] = {STRIP_END};

static enum status open_part(struct renderer *renderer, size_t index, struct error *error)
{
    struct part *part = &renderer->part;
    TRY(table_open_part(renderer->table, index, part, error));
    if (part->first_row == part->end_row)
        return OK;

    TRY(layout_init(&renderer->layout, renderer->style, &renderer->table->schema, &part->root,
                    &part->arena, error));
    size_t count = renderer->layout.count;
    renderer->strip_count =
        count > MOST_STRIP_COLUMNS ? (count + STRIP_COLUMNS - 1) / STRIP_COLUMNS : 1;
    renderer->strip_offsets = ARENA_ARRAY(&part->arena, size_t, renderer->strip_count);
    renderer->totals.columns = ARENA_ZEROED(&part->arena, struct column_size, count);
    renderer->batch_sizes = ARENA_ARRAY(&part->arena, struct column_size, count);
    renderer->dictionaries = ARENA_ZEROED(&part->arena, struct dictionary_text, count);
    bool complete = renderer->strip_offsets && renderer->totals.columns && renderer->batch_sizes &&
                    renderer->dictionaries;
    return complete ? OK : error_memory(error);
}

enum status renderer_new(struct table *table, size_t index, const struct style *style,
                         struct renderer **renderer, struct error *error)
{
    struct renderer *made = malloc(sizeof *made);
    if (!made)
        return error_memory(error);
    *made = (struct renderer){.style = style, .table = table_retain(table)};
    enum status status = open_part(made, index, error);
    if (status == OK)
        *renderer = made;
    else
        renderer_free(made);
    return status;
}

struct read_memory renderer_memory(const struct renderer *renderer, uint64_t row)
{
    struct read_memory memory = scan_memory(renderer->scan, row);
    memory.own += renderer->part.arena.reserved + renderer->strips.capacity;
    for (size_t i = 0; i < renderer->layout.count; i++) {
        const struct cache_entry *text = renderer->dictionaries[i].entry;
        memory.pinned += text ? cache_bytes(text) : 0;
    }
    return memory;
}

void renderer_pause(struct renderer *renderer)
{
    if (!renderer->scan)
        return;
    scan_pause(renderer->scan);
    buffer_release(&renderer->strips);
    for (size_t i = 0; i < renderer->layout.count; i++)
        dictionary_text_release(&renderer->dictionaries[i]);
}

void renderer_free(struct renderer *renderer)
{
    if (!renderer)
        return;
    renderer_pause(renderer);
    scan_free(renderer->scan);
    part_release(&renderer->part);
    table_release(&renderer->table);
    free(renderer);
}

static enum status start_scan(struct renderer *renderer, struct error *error)
{
    if (renderer->scan)
        return OK;
    TRY(scan_new(&renderer->part, &renderer->scan, error));
    scan_expect(renderer->scan, renderer->layout.columns, renderer->layout.count);
    scan_expect_strips(renderer->scan, renderer->strip_count);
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

/* Some columns of a batch, side by side. */
struct strip {
    size_t first;
    size_t count;
    struct span glue[MOST_STRIP_COLUMNS + 1];
    struct column_text columns[MOST_STRIP_COLUMNS];
    uint64_t bytes; /* of the cells and the glue */
    uint64_t costly_bytes;
};

static enum status make_cells(struct renderer *renderer, size_t rows, struct strip *strip,
                              struct error *error)
{
    struct scan *scan = renderer->scan;
    const struct layout *layout = &renderer->layout;
    const struct cell_job job = {.style = renderer->style,
                                 .null = layout->null,
                                 .cache = renderer->table->cache,
                                 .share = scan_share(scan),
                                 .arena = scan_arena(scan),
                                 .lengths_only = !renderer->out};
    strip->bytes = rows * strip->glue[0].size;
    strip->costly_bytes = 0;
    for (size_t i = 0, at = strip->first; i < strip->count; i++, at++) {
        struct vector vector;
        struct cell_result result;
        TRY(scan_read(scan, &layout->columns[at], &vector, error));
        if (cells_make(&job, vector, strip->glue[i + 1], &renderer->dictionaries[at], &result,
                       error) != OK)
            return error_prefix(error, "column %.*s: row group %zu",
                                SPAN_PRINT(layout->columns[at].name), scan_group(scan));
        strip->columns[i] = result.text;
        strip->bytes +=
            result.bytes + result.nulls * layout->null.size + rows * strip->glue[i + 1].size;
        strip->costly_bytes += result.costly ? result.bytes : 0;
        renderer->batch_sizes[at] =
            (struct column_size){(uint32_t)result.bytes, (uint32_t)result.nulls};
    }
    return OK;
}

static enum status render_strip(struct renderer *renderer, size_t number, size_t rows,
                                struct strip *strip, struct error *error)
{
    const struct layout *layout = &renderer->layout;
    struct arena *arena = scan_arena(renderer->scan);
    strip->first = number * STRIP_COLUMNS;
    strip->count =
        number + 1 < renderer->strip_count ? STRIP_COLUMNS : layout->count - strip->first;
    memcpy(strip->glue, layout->glue + strip->first, (strip->count + 1) * sizeof *strip->glue);
    if (renderer->strip_count > 1)
        strip->glue[strip->count] = (struct span){strip_end, 1};
    TRY(make_cells(renderer, rows, strip, error));

    /* Charged even when only measured, so that blocks come out small enough to write. */
    if (!arena_charge(arena, strip->bytes))
        return arena_error(arena, error);
    if (!renderer->out)
        return OK;
    struct buffer *out = renderer->strip_count > 1 ? &renderer->strips : renderer->out;
    uint8_t *end = buffer_reserve(out, strip->bytes);
    if (!end)
        return error_memory(error);
    TRY(join_rows(strip->columns, strip->glue, strip->count, rows, arena, end, NULL, error));
    renderer->strip_offsets[number] = out->size;
    out->size += strip->bytes;
    return OK;
}

static enum status interleave_strips(struct renderer *renderer, size_t rows, uint64_t bytes,
                                     struct error *error)
{
    uint8_t *end = buffer_reserve(renderer->out, bytes);
    if (!end)
        return error_memory(error);
    join_strips(renderer->strips.data, renderer->strip_offsets, renderer->strip_count, rows,
                renderer->layout.glue[renderer->layout.count], end);
    renderer->out->size += bytes;
    return OK;
}

static enum status render_rows(struct renderer *renderer, const struct batch *batch,
                               struct error *error)
{
    uint64_t bytes = 0, costly_bytes = 0;
    renderer->strips.size = 0;
    for (size_t number = 0; number < renderer->strip_count; number++) {
        struct strip strip;
        TRY(render_strip(renderer, number, batch->rows, &strip, error));
        bytes += strip.bytes;
        costly_bytes += strip.costly_bytes;
        scan_end_strip(renderer->scan);
    }
    if (renderer->strip_count > 1) {
        const struct layout *layout = &renderer->layout;
        bytes +=
            batch->rows * layout->glue[layout->count].size - batch->rows * renderer->strip_count;
        if (renderer->out)
            TRY(interleave_strips(renderer, batch->rows, bytes, error));
    }

    struct render_totals *totals = &renderer->totals;
    if (totals->rows == 0)
        totals->first_row = batch->first_row;
    totals->end_row = batch->end_row;
    totals->rows += batch->rows;
    totals->bytes += bytes;
    totals->costly_bytes += costly_bytes;
    for (size_t i = 0; i < renderer->layout.count; i++) {
        totals->columns[i].bytes += renderer->batch_sizes[i].bytes;
        totals->columns[i].nulls += renderer->batch_sizes[i].nulls;
    }
    return OK;
}

static enum status render_batch(void *context, struct scan *scan, const struct batch *batch,
                                struct error *error)
{
    (void)scan;
    struct renderer *renderer = context;
    if (batch->rows)
        TRY(render_rows(renderer, batch, error));
    renderer->totals.scanned_rows += batch->end_row - batch->first_row;
    return OK;
}

enum status renderer_step(struct renderer *renderer, uint64_t *row, uint64_t end,
                          struct buffer *out, struct error *error)
{
    TRY(start_scan(renderer, error));
    scan_advise(renderer->scan, renderer->advice);
    renderer->out = out;
    uint64_t loaded_before = scan_loaded_bytes(renderer->scan);
    TRY(scan_step(renderer->scan, row, end, render_batch, renderer, error));
    renderer->totals.page_bytes += scan_loaded_bytes(renderer->scan) - loaded_before;
    return OK;
}

void renderer_clear(struct renderer *renderer)
{
    struct column_size *columns = renderer->totals.columns;
    renderer->totals = (struct render_totals){.columns = columns};
    for (size_t i = 0; i < renderer->layout.count; i++)
        columns[i] = (struct column_size){0};
}
