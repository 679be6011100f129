#include "sheet/column_walk.h"

#include "table/scan.h"

/* A wide table is read in strips, so that its batches have as many rows as a narrow one's. */
#define WALK_STRIP_COLUMNS 32

struct part_walk {
    struct column_walk *walk;
    const struct field *columns;
    size_t count;
};

static enum status walk_batch(void *context, struct scan *scan, const struct batch *batch,
                              struct error *error)
{
    const struct part_walk *part = context;
    struct column_walk *walk = part->walk;
    for (size_t i = 0; batch->rows && i < part->count; i++) {
        if (i % WALK_STRIP_COLUMNS == 0)
            scan_end_strip(scan);
        if (!walk->wants(walk, i, &part->columns[i]))
            continue;
        struct vector vector;
        TRY(scan_read(scan, &part->columns[i], &vector, error));
        TRY(vector_compact(&vector, scan_arena(scan), &vector, error));
        TRY(walk->visit(walk, i, &vector, scan_arena(scan), error));
    }
    return OK;
}

static enum status scan_columns(struct part *part, struct part_walk *context, struct error *error)
{
    struct scan *scan = NULL;
    TRY(scan_new(part, &scan, error));
    scan_expect_strips(scan, context->count / WALK_STRIP_COLUMNS + 1);
    enum status status = scan_range(scan, (struct row_range){part->first_row, part->end_row},
                                    walk_batch, context, error);
    scan_free(scan);
    return status;
}

static enum status walk_part(struct column_walk *walk, const struct table *table, struct part *part,
                             struct error *error)
{
    if (part->first_row == part->end_row)
        return OK;
    struct part_walk context = {.walk = walk};
    TRY(field_flatten(&table->schema, &part->root, &part->arena, &context.columns, &context.count,
                      error));
    for (size_t i = 0; i < context.count; i++) {
        if (walk->wants(walk, i, &context.columns[i]))
            return scan_columns(part, &context, error);
    }
    return OK;
}

enum status column_walk_run(struct column_walk *walk, struct table *table, struct error *error)
{
    for (size_t i = 0; i < table->part_count; i++) {
        TRY(waiter_check(error));
        struct part part;
        enum status status = table_open_part(table, i, &part, error);
        if (status == OK)
            status = walk_part(walk, table, &part, error);
        part_release(&part);
        TRY(status);
    }
    return OK;
}
