#include "table/steps/projection.h"

#include <stdlib.h>

#include "table/step.h"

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
    struct projection *projection = projection_of(table);
    step_inherit(table);
    TRY(project(projection, &table->schema, &projection->plan.arena, error));
    table->memory = sizeof *projection + projection->plan.arena.reserved;
    return OK;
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

void projection_plan_release(struct projection_plan *plan)
{
    arena_release(&plan->arena);
    cache_release(&plan->pin, CACHE_KEEP);
}

static void destroy(struct table *table)
{
    struct projection *projection = projection_of(table);
    projection_plan_release(&projection->plan);
    free(projection);
}

enum status projection_new(struct table *input, struct projection_plan *plan, struct table **table,
                           struct error *error)
{
    static const struct table_ops ops = {
        .prepare = prepare,
        .open_part = open_part,
        .destroy = destroy,
    };
    struct projection *projection = calloc(1, sizeof *projection);
    if (!projection)
        return error_memory(error);
    table_init(&projection->table, &ops, input->cache, plan->id, input);
    projection->plan = *plan;
    *plan = (struct projection_plan){0};
    *table = &projection->table;
    return OK;
}
