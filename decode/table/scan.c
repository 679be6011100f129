#include "table/scan.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "table/assemble.h"
#include "table/supplier.h"

/* Batches are sized to stay in the L2 cache, yet to spread the cost of starting each column. */
#define BATCH_VALUES 32768
#define BATCH_PAGE_BYTES (256 * KIB)
#define LEAST_BATCH_ROWS 256
#define MOST_BATCH_ROWS 4096
/* Past this, a batch of several rows is tried again with fewer. */
#define BATCH_MEMORY (12 * MIB)

struct scan {
    struct part *part;
    struct arena arena;
    struct assembly assembly;
    struct batch batch;
    struct row_range group_rows;
    size_t group;      /* its number in a file */
    size_t ideal_rows; /* for that group; 0 if not worked out */
    unsigned halvings; /* of that, because rows have turned out large */
    size_t strips;
    uint32_t kept[MOST_BATCH_ROWS + 1];
};

/* A supplier's own scan may have done so already. */
static enum status name_part(const struct part *part, struct error *error)
{
    const char *name = part_name(part);
    if (strncmp(error->text, name, strlen(name)) == 0)
        return error_status(error);
    return error_prefix(error, "%s", name);
}

enum status scan_new(struct part *part, struct scan **scan, struct error *error)
{
    struct scan *made = malloc(sizeof *made);
    if (!made)
        return error_memory(error);
    memset(made, 0, offsetof(struct scan, kept));
    struct supplier *supplier = part->supplier;
    struct row_range rows = {part->first_row, part->end_row};
    made->part = part;
    made->strips = 1;
    made->assembly = (struct assembly){.supplier = supplier, .arena = &made->arena};
    if ((supplier ? supplier->ops->begin(supplier, rows, error)
                  : column_set_new(part->file, &made->assembly.columns, error)) != OK) {
        free(made);
        return name_part(part, error);
    }
    *scan = made;
    return OK;
}

void scan_free(struct scan *scan)
{
    if (!scan)
        return;
    column_set_free(scan->assembly.columns);
    arena_release(&scan->arena);
    free(scan);
}

static void expect_leaf(void *context, uint32_t leaf)
{
    const struct assembly *assembly = context;
    if (assembly->supplier)
        assembly->supplier->ops->expect(assembly->supplier, leaf);
    else
        column_set_expect(assembly->columns, leaf);
}

void scan_expect(struct scan *scan, const struct field *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        field_visit_leaves(&fields[i], expect_leaf, &scan->assembly);
    scan->ideal_rows = 0;
}

/* A supplier may keep what it has read in the arena, so only a file is read in strips. */
void scan_expect_strips(struct scan *scan, size_t strips)
{
    scan->strips = scan->assembly.columns ? strips : 1;
}

void scan_end_strip(struct scan *scan)
{
    if (scan->strips == 1)
        return;
    size_t charged = scan->arena.charged;
    arena_reset(&scan->arena);
    scan->arena.charged = charged;
    column_set_forget_reads(scan->assembly.columns);
}

/* The text of all the strips has to be held together. */
static size_t batch_memory(const struct scan *scan)
{
    const struct budget *budget = cache_budget(part_cache(scan->part));
    return BATCH_MEMORY + (scan->strips > 1 ? budget_share(budget, SHARE_BATCH_TEXT) : 0);
}

struct row_estimate scan_estimate(struct scan *scan, uint64_t row)
{
    struct supplier *supplier = scan->assembly.supplier;
    struct row_estimate estimate =
        supplier ? supplier->ops->estimate(supplier, row)
                 : column_set_estimate(scan->assembly.columns,
                                       footer_group_of(&scan->part->file->footer, row));
    size_t rows = MIN(BATCH_VALUES * scan->strips / estimate.values,
                      BATCH_PAGE_BYTES * scan->strips / estimate.page_bytes);
    rows = MIN(MAX(rows, LEAST_BATCH_ROWS), MOST_BATCH_ROWS);
    rows = MIN(rows, BATCH_MEMORY / 4 * scan->strips / estimate.page_bytes);
    estimate.batch_rows = MAX(MIN(rows, batch_memory(scan) / MAX(estimate.text_bytes, 1)), 1);
    return estimate;
}

static void enter_group(struct scan *scan, uint64_t row)
{
    if (scan->ideal_rows && row >= scan->group_rows.first && row < scan->group_rows.end)
        return;
    scan->group_rows = part_group_at(scan->part, row);
    if (scan->part->file)
        scan->group = footer_group_of(&scan->part->file->footer, row);
    scan->ideal_rows = scan_estimate(scan, row).batch_rows;
}

static enum status apply_filters(struct scan *scan, struct error *error)
{
    struct batch *batch = &scan->batch;
    size_t count = batch->rows;
    uint8_t *keep = arena_alloc(&scan->arena, count + SLACK, 1);
    uint32_t *kept = scan->kept;
    if (!keep)
        return arena_error(&scan->arena, error);
    memset(keep, 1, count);
    for (struct filter *filter = scan->part->filters; filter; filter = filter->next) {
        if (filter->apply)
            TRY(filter->apply(filter, scan, batch->first_row, count, keep, error));
        if (!memchr(keep, 1, count)) {
            batch->rows = 0;
            batch->kept = kept;
            return OK;
        }
    }
    size_t rows = 0;
    for (size_t row = 0; row < count; row++) {
        kept[rows] = (uint32_t)row;
        rows += keep[row];
    }
    batch->rows = rows;
    batch->kept = rows < count ? kept : NULL;
    if (scan->assembly.columns)
        column_set_preload(scan->assembly.columns);
    return OK;
}

/* As a supplier's start(). */
static enum status start_batch(struct scan *scan, struct row_range *rows, struct error *error)
{
    struct supplier *supplier = scan->assembly.supplier;
    if (supplier)
        return supplier->ops->start(supplier, rows, error);
    rows->end = rows->first + column_set_start(scan->assembly.columns, scan->group,
                                               rows->first - scan->group_rows.first,
                                               rows->end - rows->first, !scan->part->filters);
    return OK;
}

static enum status try_batch(struct scan *scan, struct row_range range, scan_batch_fn *handle,
                             void *context, struct error *error)
{
    scan->assembly.rows = 0;
    TRY(start_batch(scan, &range, error));
    size_t rows = range.end - range.first;
    scan->assembly.first_row = range.first;
    scan->assembly.rows = rows;
    scan->batch = (struct batch){range.first, range.end, rows, NULL};
    if (!rows)
        return OK;
    arena_reset(&scan->arena);
    scan->arena.is_batch = rows > 1;
    scan->arena.limit = rows > 1 ? batch_memory(scan) : MAX_ROW_BYTES;
    if (scan->part->filters)
        TRY(apply_filters(scan, error));
    return handle(context, scan, &scan->batch, error);
}

void scan_shrink(struct scan *scan)
{
    struct supplier *supplier = scan->assembly.supplier;
    bool adapted = supplier ? supplier->adapted : column_set_adapted(scan->assembly.columns);
    if (supplier)
        supplier->adapted = false;
    if (adapted)
        return;
    assert(scan->assembly.rows > 1);
    while (scan->ideal_rows >> scan->halvings > scan->assembly.rows / 2)
        scan->halvings++;
}

static enum status fit_batch(struct scan *scan, uint64_t first, uint64_t end, scan_batch_fn *handle,
                             void *context, struct error *error)
{
    for (;;) {
        size_t rows = MIN(MAX(scan->ideal_rows >> scan->halvings, 1), end - first);
        enum status status =
            try_batch(scan, (struct row_range){first, first + rows}, handle, context, error);
        if (status == ERR_LIMIT && scan->assembly.rows == 1 && scan->part->file)
            return error_prefix(error, "row %" PRIu64, first + 1);
        if (status != ERR_BATCH_FULL) {
            if (scan->halvings && scan->arena.used + scan->arena.charged < batch_memory(scan) / 4)
                scan->halvings--;
            return status;
        }
        scan_shrink(scan);
    }
}

static enum status step(struct scan *scan, uint64_t *row, uint64_t end, scan_batch_fn *handle,
                        void *context, struct error *error)
{
    uint64_t first = *row;
    enter_group(scan, first);
    end = MIN(end, scan->group_rows.end);
    for (struct filter *filter = scan->part->filters; filter; filter = filter->next) {
        if (!filter->narrow)
            continue;
        arena_reset(&scan->arena);
        scan->arena.is_batch = false;
        scan->arena.limit = MAX_ROW_BYTES;
        TRY(filter->narrow(filter, scan, &first, &end, error));
        if (scan->assembly.columns)
            column_set_pass(scan->assembly.columns, *row, first);
        if (first == end) {
            *row = end;
            return OK;
        }
    }
    TRY(fit_batch(scan, first, end, handle, context, error));
    *row = MIN(scan->batch.end_row, end);
    return OK;
}

enum status scan_step(struct scan *scan, uint64_t *row, uint64_t end, scan_batch_fn *handle,
                      void *context, struct error *error)
{
    TRY(waiter_check(error));
    if (step(scan, row, end, handle, context, error) != OK)
        return name_part(scan->part, error);
    return OK;
}

enum status scan_range(struct scan *scan, struct row_range rows, scan_batch_fn *handle,
                       void *context, struct error *error)
{
    while (rows.first < rows.end)
        TRY(scan_step(scan, &rows.first, rows.end, handle, context, error));
    return OK;
}

enum status scan_part(struct part *part, scan_batch_fn *handle, void *context, struct error *error)
{
    if (part->first_row == part->end_row)
        return OK;
    struct scan *scan = NULL;
    TRY(scan_new(part, &scan, error));
    enum status status = scan_range(scan, (struct row_range){part->first_row, part->end_row},
                                    handle, context, error);
    scan_free(scan);
    return status;
}

enum status scan_read_unfiltered(struct scan *scan, const struct field *field, struct vector *out,
                                 struct error *error)
{
    return assemble(&scan->assembly, field, out, error);
}

enum status scan_read(struct scan *scan, const struct field *field, struct vector *out,
                      struct error *error)
{
    const struct batch *batch = &scan->batch;
    if (batch->rows == 0)
        return vector_of_nulls(field, 0, &scan->arena, out, error);
    TRY(scan_read_unfiltered(scan, field, out, error));
    return batch->kept ? vector_take(out, batch->kept, batch->rows, &scan->arena, out, error) : OK;
}

enum status scan_read_dictionary(struct scan *scan, size_t group, uint32_t leaf,
                                 const void **values, size_t *count, struct error *error)
{
    return column_set_dictionary(scan->assembly.columns, group, leaf, values, count, error);
}

/* The scan that a supplier takes its rows from, or NULL. */
static struct scan *scan_below(const struct scan *scan)
{
    return scan->assembly.supplier ? scan->assembly.supplier->scan : NULL;
}

size_t scan_group(const struct scan *scan)
{
    return scan_below(scan) ? scan_group(scan_below(scan)) : scan->group;
}

struct arena *scan_arena(struct scan *scan)
{
    return &scan->arena;
}

uint64_t scan_loaded_bytes(const struct scan *scan)
{
    if (scan->assembly.columns)
        return column_set_loaded_bytes(scan->assembly.columns);
    return scan_below(scan) ? scan_loaded_bytes(scan_below(scan)) : 0;
}

struct read_memory scan_memory(const struct scan *scan, uint64_t row)
{
    struct read_memory memory = {0};
    if (scan->assembly.columns) {
        const struct footer *footer = &scan->part->file->footer;
        size_t group = footer_group_of(footer, row);
        memory =
            column_set_memory(scan->assembly.columns, group, row - footer->groups[group].first_row);
    } else if (scan_below(scan)) {
        memory = scan_memory(scan_below(scan), scan_below(scan)->batch.first_row);
    }
    memory.own += scan->arena.reserved;
    return memory;
}

struct cache_share scan_share(const struct scan *scan)
{
    if (scan->assembly.columns)
        return column_set_share(scan->assembly.columns);
    return scan_below(scan) ? scan_share(scan_below(scan)) : (struct cache_share){0};
}

void scan_advise(struct scan *scan, unsigned advice)
{
    if (scan->assembly.columns)
        column_set_advise(scan->assembly.columns, advice);
    else if (scan_below(scan))
        scan_advise(scan_below(scan), advice);
}

void scan_pause(struct scan *scan)
{
    struct supplier *supplier = scan->assembly.supplier;
    if (!supplier)
        column_set_pause(scan->assembly.columns);
    else
        supplier->ops->pause(supplier);
    arena_reset(&scan->arena);
}
