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
    const struct selector *selectors;
    size_t count;
};

static void column_list_free(void *data)
{
    struct column_list *list = data;
    arena_release(&list->arena);
    free(list);
}

static enum status fill_column_list(void *schema, struct cache_value *value, struct error *error)
{
    struct column_list *list = calloc(1, sizeof *list);
    if (!list)
        return error_memory(error);
    enum status status =
        selectors_of_leaves(schema, false, &list->arena, &list->selectors, &list->count, error);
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
    return projection_new(input, plan, table, error);
}
