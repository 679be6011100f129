#include "table/steps/projection.h"

#include <stdlib.h>

struct projection {
    struct table table;
    struct projection_plan plan;
};

static struct projection *projection_of(struct table *table)
{
    return CONTAINER_OF(table, struct projection, table);
}

/* Replaces the children of `root`, but for the hidden ones, which are last. */
static enum status project(struct projection *projection, struct field *root, struct arena *arena,
                           struct error *error)
{
    const struct projection_plan *plan = &projection->plan;
    const struct field *schema = &projection->table.input->schema;
    size_t shown = schema->child_count;
    while (shown && schema->children[shown - 1].hidden)
        shown--;
    size_t count = plan->count + schema->child_count - shown;

    struct binding binding = {schema, root, plan->options, arena};
    struct field *columns = ARENA_ARRAY(arena, struct field, count);
    if (!columns)
        return arena_error(arena, error);
    for (size_t i = 0; i < plan->count; i++)
        TRY(selector_bind(&plan->selectors[i], &binding, &columns[i], error));
    for (size_t i = plan->count; i < count; i++)
        columns[i] = root->children[shown++];
    root->children = columns;
    root->child_count = count;
    return OK;
}

static enum status prepare(struct table *table, struct error *error)
{
    return project(projection_of(table), &table->schema, &table->arena, error);
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    TRY(table_open_part(table->input, index, part, error));
    part->projected = true;
    if (part->first_row == part->end_row) {
        part->root = table->schema;
        return OK;
    }
    return project(projection_of(table), &part->root, &part->arena, error);
}

static void destroy(struct table *table)
{
    cache_release(&projection_of(table)->plan.pin, CACHE_KEEP);
    free(table);
}

enum status projection_new(struct table *input, struct projection_plan plan, struct table **table,
                           struct error *error)
{
    static const struct table_ops ops = {prepare, open_part, .destroy = destroy};
    struct projection *projection = table_new(sizeof *projection, &ops, plan.id, input);
    if (!projection) {
        cache_release(&plan.pin, CACHE_KEEP);
        return error_memory(error);
    }
    projection->plan = plan;
    *table = &projection->table;
    return OK;
}
