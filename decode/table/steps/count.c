/*
 * The count/ step. It is made of three tables: a selection of the columns; their groups in no fixed
 * order, with the count first; and those groups sorted.
 */
#include <stdlib.h>

#include "table/memory/conform.h"
#include "table/memory/row_order.h"
#include "table/memory/shared_counts.h"
#include "table/steps/step_request.h"

struct grouping {
    struct field keys;
    const struct scalar_options *options;
    struct shared_counts *counts;
};

static enum status group_batch(void *context, const struct split_batch *at, struct error *error)
{
    const struct grouping *grouping = context;
    struct vector *vectors = NULL;
    TRY(split_batch_read(at, grouping->keys.child_count, &vectors, error));
    return shared_counts_add(grouping->counts, at->thread, vectors, &grouping->keys,
                             at->batch->rows, grouping->options, scan_arena(at->scan), error);
}

static enum status fill_groups(const struct memory_table *groups, struct packed_rows *rows,
                               struct memory_limit *limit, struct error *error)
{
    struct cache_entry *splits;
    TRY(splits_get(groups->table.input, false, &splits, error));
    const struct field *schema = &groups->table.schema;
    unsigned threads = table_threads(&groups->table);
    struct grouping grouping = {
        {.children = schema->children + 1, .child_count = schema->child_count - 1},
        groups->options,
        shared_counts_new(threads, limit)};
    const struct split_scan scan = {.table = groups->table.input,
                                    .splits = cache_data(splits),
                                    .column_count = grouping.keys.child_count,
                                    .threads = threads,
                                    .context = &grouping,
                                    .handle = group_batch};
    enum status status = grouping.counts ? splits_scan(&scan, error) : error_memory(error);
    if (status == OK)
        status = shared_counts_finish(grouping.counts, rows, error);
    if (status == OK)
        memory_keep_turn(limit, &groups->table);
    shared_counts_free(grouping.counts);
    cache_release(&splits, CACHE_KEEP);
    return status;
}

/* The part keeps the groups, which could else be dropped and made again before they are sorted. */
static enum status count_groups(const struct memory_table *count, uint64_t *rows,
                                struct cache_entry **pin, struct error *error)
{
    TRY(memory_table_pin_rows(count->helper, pin, error));
    *rows = ((const struct packed_rows *)cache_data(*pin))->range.end;
    return OK;
}

static enum status sort_groups(const struct memory_table *count, const struct splits *splits,
                               struct packed_rows *rows, struct memory_limit *limit,
                               struct error *error)
{
    const struct packed_rows *groups = cache_data(rows->pin);
    size_t column_count = groups->column_count;
    size_t row_count = rows->range.end - rows->range.first;
    /* The groups are part of the result, though the cache counts them already. */
    limit->most -= MIN(groups->held_bytes, limit->most);
    size_t *columns = ARENA_ARRAY(rows->arenas, size_t, column_count);
    bool *descending = ARENA_ARRAY(rows->arenas, bool, column_count);
    rows->rows = ARENA_ARRAY(rows->arenas, const uint8_t *, row_count);
    if (!columns || !descending || !rows->rows)
        return error_memory(error);
    for (size_t i = 0; i < column_count; i++) {
        columns[i] = (i ? i : column_count) - 1;
        descending[i] = i == 0;
    }
    rows->columns = columns;

    const struct row_order order = {count->helper, &count->helper->schema, descending,
                                    splits,        count->options,         limit};
    uint64_t *positions = NULL;
    TRY(row_order_find(&order, rows->range, &positions, error));
    for (size_t i = 0; i < row_count; i++)
        rows->rows[i] = groups->rows[positions[i]];
    free(positions);
    return OK;
}

static enum status fill_sorted(const struct memory_table *count, struct packed_rows *rows,
                               struct memory_limit *limit, struct error *error)
{
    /* Pinned first, since groups that are made again come in another order. */
    TRY(memory_table_pin_rows(count->helper, &rows->pin, error));
    struct cache_entry *splits;
    TRY(splits_get(count->helper, true, &splits, error));
    enum status status = sort_groups(count, cache_data(splits), rows, limit, error);
    memory_end_stages(limit, count->helper);
    cache_release(&splits, CACHE_KEEP);
    return status;
}

/* The count, the keys and the count again, so that both tables have their columns in a row. */
static enum status make_columns(const struct field *selected, struct arena *arena,
                                struct field *schema, struct error *error)
{
    size_t key_count = 0;
    struct field *columns = ARENA_ARRAY(arena, struct field, selected->child_count + 2);
    if (!columns)
        return arena_error(arena, error);
    for (; key_count < selected->child_count && !selected->children[key_count].hidden; key_count++)
        TRY(conform_schema(&selected->children[key_count], arena, &columns[1 + key_count], error));

    const char *name = "count";
    for (size_t number = 2; name && field_child(selected, span_of(name)); number++)
        name = arena_printf(arena, "count_%zu", number);
    if (!name)
        return arena_error(arena, error);
    columns[0] = columns[1 + key_count] =
        (struct field){.name = span_of(name), .id = FIELD_NO_ID, .type = TYPE_OF_INT64};
    *schema = (struct field){.id = FIELD_NO_ID,
                             .shape = SHAPE_STRUCT,
                             .children = columns,
                             .child_count = key_count + 1};
    return OK;
}

/* The request's input is the selection. */
static enum status group_and_sort(struct step_request *request, struct error *error)
{
    static const struct memory_table_ops group_ops = {.fill = fill_groups, .step = "count"};
    static const struct memory_table_ops ops = {count_groups, fill_sorted, "count",
                                                .by_range = true};
    struct memory_table groups = step_memory_plan(request, &group_ops);
    struct memory_table count = step_memory_plan(request, &ops);
    digest_add_text(&groups.table.id, "groups");
    TRY(table_prepare(request->input, error));
    TRY(make_columns(&request->input->schema, request->in.arena, &groups.schema, error));
    count.schema = groups.schema;
    count.schema.children++;
    TRY(memory_table_new(&groups, &count.helper, error));
    return memory_table_new(&count, &request->table, error);
}

enum status count_new(struct step_request *request, struct error *error)
{
    struct step_request selection = *request;
    digest_add_text(&selection.id, "selection");
    TRY(select_new(&selection, error));
    request->input = selection.table;
    enum status status = group_and_sort(request, error);
    table_release(&selection.table);
    return status;
}
