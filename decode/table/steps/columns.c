/*
 * Column files. A table may have 100,000 of them, so the selectors of all its columns are made
 * once and kept in the cache, and each column file borrows its own.
 */
#include <assert.h>
#include <stdlib.h>

#include "table/step.h"
#include "table/steps/projection.h"

struct column_list {
    struct arena arena;
    struct selector *selectors;
    size_t count;
};

/* The way from the root to the field that is being visited, innermost first. */
struct trail {
    const struct trail *outer;
    size_t member;
    size_t depth;
};

static void column_list_free(void *data)
{
    struct column_list *list = data;
    arena_release(&list->arena);
    free(list);
}

static enum status add_column(struct column_list *list, struct span name, const struct trail *trail,
                              struct error *error)
{
    struct hop *hops = ARENA_ARRAY(&list->arena, struct hop, trail->depth);
    struct selector selector = {arena_copy(&list->arena, name), hops, trail->depth};
    if (!hops || !selector.name.data)
        return arena_error(&list->arena, error);
    for (; trail; trail = trail->outer)
        hops[trail->depth - 1] = (struct hop){HOP_MEMBER, .number = (int64_t)trail->member};
    list->selectors[list->count++] = selector;
    return OK;
}

static enum status add_members(struct column_list *list, const struct field *columns,
                               const struct field *parent, const struct trail *outer,
                               struct error *error)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        const struct field *child = &parent->children[i];
        struct trail trail = {outer, i, outer ? outer->depth + 1 : 1};
        if (child->hidden)
            continue;
        if (child->shape == SHAPE_STRUCT)
            TRY(add_members(list, columns, child, &trail, error));
        else
            TRY(add_column(list, columns[list->count].name, &trail, error));
    }
    return OK;
}

static enum status list_columns(struct column_list *list, const struct field *schema,
                                struct arena *scratch, struct error *error)
{
    const struct field *columns = NULL;
    size_t count = 0;
    TRY(field_flatten(schema, schema, scratch, &columns, &count, error));
    list->selectors = ARENA_ARRAY(&list->arena, struct selector, count);
    if (!list->selectors)
        return arena_error(&list->arena, error);
    TRY(add_members(list, columns, schema, NULL, error));
    assert(list->count == count);
    return OK;
}

static enum status fill_column_list(void *schema, struct cache_value *value, struct error *error)
{
    struct column_list *list = calloc(1, sizeof *list);
    if (!list)
        return error_memory(error);
    struct arena scratch = {0};
    enum status status = list_columns(list, schema, &scratch, error);
    arena_release(&scratch);
    if (status != OK) {
        column_list_free(list);
        return status;
    }
    *value = (struct cache_value){list, sizeof *list + list->arena.reserved};
    return OK;
}

static const struct cache_type cached_column_list = {fill_column_list, column_list_free};

enum status step_columns(struct table *input, size_t first, size_t count, struct table **table,
                         struct error *error)
{
    struct projection_plan plan = {.count = count, .id = input->id};
    digest_add_text(&plan.id, "columns");
    TRY(cache_get(input->cache, (struct cache_key){&cached_column_list, .owner = plan.id},
                  &input->schema, &plan.pin, error));

    const struct column_list *list = cache_data(plan.pin);
    assert(first <= list->count && count <= list->count - first);
    plan.selectors = list->selectors + first;
    digest_add_number(&plan.id, first);
    digest_add_number(&plan.id, count);
    enum status status = projection_new(input, &plan, table, error);
    projection_plan_release(&plan);
    return status;
}
