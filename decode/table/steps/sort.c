/*
 * The sort/ step. It finds the order from the keys alone, and then fetches only the rows and
 * columns that the steps after it have left.
 */
#include <stdlib.h>

#include "base/search.h"
#include "table/memory/conform.h"
#include "table/memory/key_sort.h"
#include "table/memory/memory_limit.h"
#include "table/memory/memory_table.h"
#include "table/memory/packing.h"
#include "table/memory/row_order.h"
#include "table/steps/projection.h"
#include "table/steps/selector_parse.h"
#include "table/steps/step_request.h"

/* A sort of this many rows first packs a few, to be refused at once if they are too long. */
#define LEAST_PROBED_ROWS ((uint64_t)1 << 21)
#define PROBES 16
#define PROBE_ROWS 256
/* Beside its values, a row has a position, a place and a pointer. */
#define ROW_BYTES (2 * sizeof(uint64_t) + sizeof(uint8_t *))

struct sort_keys {
    struct field fields;
    bool *descending;
};

struct order_to_find {
    struct row_order order;
    struct row_range range;
};

struct row_fetch {
    const struct memory_table *sort;
    struct packed_rows *rows;
    struct field columns; /* as in `rows` */
    struct memory_limit *limit;
    struct row_choice choice;
    const size_t *places; /* in `rows`, of each chosen row */
    atomic_size_t probed_rows;
    atomic_size_t probed_bytes;
};

static enum status count_rows(const struct memory_table *sort, uint64_t *rows,
                              struct cache_entry **splits, struct error *error)
{
    TRY(splits_get(sort->table.input, true, splits, error));
    *rows = ((const struct splits *)cache_data(*splits))->rows;
    return OK;
}

/* Gives the rows' positions in rising order, and after them their places in the sorted order. */
static enum status fill_order(void *context, struct cache_value *value, struct error *error)
{
    const struct order_to_find *job = context;
    size_t count = job->range.end - job->range.first;
    uint64_t *sorted = NULL;
    TRY(row_order_find(&job->order, job->range, &sorted, error));
    size_t bytes = count * (sizeof *sorted + 2 * sizeof(struct sort_item));
    enum status status = memory_take(job->order.limit, bytes, error);
    struct sort_item *items = malloc(count * sizeof *items);
    uint64_t *rising = malloc(2 * count * sizeof *rising);
    if (status == OK && (!items || !rising))
        status = error_memory(error);
    for (size_t i = 0; status == OK && i < count; i++)
        items[i] = (struct sort_item){sorted[i], (const uint8_t *)&sorted[i]};
    if (status == OK)
        status = key_sort(items, count, (struct row_range){0, count},
                          table_threads(job->order.table), error);
    for (size_t i = 0; status == OK && i < count; i++) {
        rising[i] = items[i].word;
        rising[count + i] = (uint64_t)((const uint64_t *)items[i].key - sorted);
    }
    free(items);
    free(sorted);
    memory_give_back(job->order.limit, bytes);
    if (status == OK)
        *value = (struct cache_value){rising, 2 * count * sizeof *rising};
    else
        free(rising);
    return status;
}

static enum status pack_batch(const struct row_fetch *fetch, const struct split_batch *at,
                              struct span **rows, size_t *bytes, struct error *error)
{
    const struct row_encoder encoder = {&packing_exact, fetch->sort->options, scan_arena(at->scan),
                                        error};
    struct vector *vectors = NULL;
    TRY(split_batch_read(at, fetch->columns.child_count, &vectors, error));
    TRY(row_encode(&encoder, vectors, &fetch->columns, at->batch->rows, rows));
    *bytes = (size_t)((*rows)[at->batch->rows].data - (*rows)[0].data);
    return OK;
}

static enum status keep_batch(void *context, const struct split_batch *at, struct error *error)
{
    struct row_fetch *fetch = context;
    struct span *rows = NULL;
    size_t bytes = 0;
    TRY(pack_batch(fetch, at, &rows, &bytes, error));
    TRY(memory_claim(fetch->limit, 1, bytes, error));
    struct span copy =
        arena_copy(&fetch->rows->arenas[at->thread], (struct span){rows->data, bytes});
    if (!copy.data)
        return error_memory(error);
    const struct row_choice *choice = &fetch->choice;
    size_t first = count_below(choice->positions, choice->count, split_batch_position(at, 0));
    for (size_t i = 0; i < at->batch->rows; i++)
        fetch->rows->rows[fetch->places[first + i]] = copy.data + (rows[i].data - rows->data);
    return OK;
}

static enum status probe_batch(void *context, const struct split_batch *at, struct error *error)
{
    struct row_fetch *fetch = context;
    struct span *rows = NULL;
    size_t bytes = 0;
    TRY(pack_batch(fetch, at, &rows, &bytes, error));
    fetch->probed_rows += at->batch->rows;
    fetch->probed_bytes += bytes;
    return OK;
}

static enum status scan_chosen(struct row_fetch *fetch, split_batch_fn *handle, struct error *error)
{
    const struct split_scan scan = {.table = fetch->sort->table.input,
                                    .splits = fetch->choice.splits,
                                    .columns = fetch->rows->columns,
                                    .column_count = fetch->rows->column_count,
                                    .threads = (unsigned)fetch->rows->arena_count,
                                    .context = fetch,
                                    .handle = handle,
                                    .choice = &fetch->choice};
    return splits_scan(&scan, error);
}

/* Fails if rows from all over the table say that `count` of them would take far too much. */
static enum status probe(struct row_fetch *fetch, uint64_t count, struct error *error)
{
    const struct splits *splits = fetch->choice.splits;
    if (count < LEAST_PROBED_ROWS || count < splits->rows / 2)
        return OK;
    uint64_t *positions = ARENA_ARRAY(fetch->rows->arenas, uint64_t, PROBES * PROBE_ROWS);
    if (!positions)
        return error_memory(error);
    size_t chosen = 0;
    for (size_t i = 0; i < splits->count; i += (splits->count - 1) / PROBES + 1) {
        struct row_range rows = splits->items[i].range;
        for (uint64_t row = rows.first; row < MIN(rows.end, rows.first + PROBE_ROWS); row++)
            positions[chosen++] = splits->bases[splits->items[i].part] + row;
    }
    fetch->choice = (struct row_choice){splits, positions, .count = chosen};
    TRY(scan_chosen(fetch, probe_batch, error));
    size_t least_bytes =
        fetch->probed_rows < PROBE_ROWS ? 0 : fetch->probed_bytes / fetch->probed_rows * 2 / 3;
    return memory_check(fetch->limit, count, ROW_BYTES + least_bytes, error);
}

static enum status fetch_rows(struct row_fetch *fetch, struct cache_entry **order,
                              struct error *error)
{
    static const struct cache_type type = {fill_order, free};
    const struct memory_table *sort = fetch->sort;
    const struct sort_keys *keys = sort->context;
    struct packed_rows *rows = fetch->rows;
    size_t count = rows->range.end - rows->range.first;
    TRY(memory_check(fetch->limit, count, ROW_BYTES, error));

    struct field *columns = ARENA_ARRAY(rows->arenas, struct field, rows->column_count);
    if (!columns)
        return error_memory(error);
    for (size_t i = 0; i < rows->column_count; i++)
        columns[i] = sort->table.schema.children[rows->columns[i]];
    fetch->columns = (struct field){.children = columns, .child_count = rows->column_count};
    TRY(probe(fetch, count, error));

    struct order_to_find job = {{sort->helper, &keys->fields, keys->descending,
                                 fetch->choice.splits, sort->options, fetch->limit},
                                rows->range};
    struct cache_key key = {&type, sort->table.id, rows->range.first, rows->range.end};
    TRY(cache_get(sort->table.cache, key, &job, order, error));
    TRY(memory_claim(fetch->limit, count, ROW_BYTES, error));
    fetch->choice.positions = cache_data(*order);
    fetch->choice.count = count;
    fetch->places = fetch->choice.positions + count;
    rows->rows = ARENA_ARRAY(rows->arenas, const uint8_t *, count);
    return rows->rows ? scan_chosen(fetch, keep_batch, error) : error_memory(error);
}

static enum status fill(const struct memory_table *sort, struct packed_rows *rows,
                        struct memory_limit *limit, struct error *error)
{
    struct cache_entry *splits;
    struct cache_entry *order = NULL;
    TRY(splits_get(sort->table.input, true, &splits, error));
    struct row_fetch fetch = {
        .sort = sort, .rows = rows, .limit = limit, .choice.splits = cache_data(splits)};
    enum status status = fetch_rows(&fetch, &order, error);
    cache_release(&order, CACHE_KEEP);
    cache_release(&splits, CACHE_KEEP);
    return status;
}

/* A column that is really named `-x` wins over `x` descending. */
static enum status parse_key(struct step_text *in, const struct field *schema,
                             struct selector *selector, bool *descending, struct error *error)
{
    size_t start = in->at;
    enum status status = selector_parse(in, schema, ",", selector, error);
    *descending = status == ERR_NOT_FOUND && start < in->text.size && in->text.data[start] == '-';
    if (*descending) {
        in->at = start + 1;
        status = selector_parse(in, schema, ",", selector, error);
    }
    if (status == OK && !selector->hop_count)
        return step_mistake(in, start, error, "expected a column's name");
    return status;
}

static enum status parse_keys(struct step_text *in, const struct field *schema,
                              struct projection_plan *plan, struct sort_keys *keys,
                              struct error *error)
{
    size_t most = 1;
    for (size_t i = 0; i < in->text.size; i++)
        most += in->text.data[i] == ',';
    struct selector *selectors = ARENA_ARRAY(in->arena, struct selector, most);
    keys->descending = ARENA_ARRAY(in->arena, bool, most);
    if (!selectors || !keys->descending)
        return arena_error(in->arena, error);
    plan->selectors = selectors;
    do {
        TRY(parse_key(in, schema, &selectors[plan->count], &keys->descending[plan->count], error));
        plan->count++;
    } while (step_take(in, ","));
    return OK;
}

static enum status plan_sort(struct step_text *in, struct memory_table *sort, struct error *error)
{
    struct table *input = sort->table.input;
    struct sort_keys *keys = ARENA_ARRAY(in->arena, struct sort_keys, 1);
    if (!keys)
        return arena_error(in->arena, error);
    sort->context = keys;
    struct projection_plan plan = {.options = sort->options, .id = sort->table.id};
    digest_add_text(&plan.id, "keys");
    TRY(parse_keys(in, &input->schema, &plan, keys, error));
    TRY(projection_new(input, plan, &sort->helper, error));
    TRY(table_prepare(sort->helper, error));
    TRY(conform_schema(&sort->helper->schema, in->arena, &keys->fields, error));
    keys->fields.child_count = plan.count;
    return conform_schema(&input->schema, in->arena, &sort->schema, error);
}

enum status sort_new(struct step_request *request, struct error *error)
{
    static const struct memory_table_ops ops = {count_rows, fill, "sort", .by_range = true,
                                                .by_column = true};
    struct memory_table sort = step_memory_plan(request, &ops);
    if (plan_sort(&request->in, &sort, error) != OK) {
        table_release(&sort.helper);
        return error_status(error);
    }
    return memory_table_new(&sort, &request->table, error);
}
