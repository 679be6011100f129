#include "sheet/column_walk.h"

#include "table/scan.h"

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
        if (!walk->wants(walk, i, &part->columns[i]))
            continue;
        struct vector vector;
        TRY(scan_read(scan, &part->columns[i], &vector, error));
        TRY(vector_compact(&vector, scan_arena(scan), &vector, error));
        TRY(walk->visit(walk, i, &vector, scan_arena(scan), error));
    }
    return OK;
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
            return scan_part(part, walk_batch, &context, error);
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
