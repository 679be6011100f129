#include "table/splits.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "base/search.h"

/* A part makes about this many splits, within these sizes. */
#define SPLITS_PER_PART 16
#define LEAST_SPLIT_ROWS 256
#define MOST_SPLIT_ROWS ((uint64_t)1 << 18)
/* So that a footer which claims endless rows costs no memory. */
#define MOST_SPLITS_PER_PART 65536
/* However large the pages are. With no more threads than this, nothing needs measuring. */
#define LEAST_THREADS 2
#define MAX_POSITION ((uint64_t)1 << 62)

struct split_planning {
    struct table *table;
    bool counted;
    struct buffer *by_part; /* of struct split */
};

/* One thread's place. It keeps its scan while its splits are of the same part. */
struct split_reader {
    const struct split_scan *plan;
    size_t part_index;
    struct part part;
    struct split_batch at;
};

static void free_splits(void *data)
{
    struct splits *splits = data;
    free(splits->items);
    free(splits);
}

/* Threads in one row group decode some of its pages twice, so only large groups are split. */
static uint64_t end_of_split(const struct part *part, uint64_t first)
{
    uint64_t rows = part->end_row - part->first_row;
    uint64_t most = MAX(MOST_SPLIT_ROWS, rows / MOST_SPLITS_PER_PART);
    uint64_t least = MIN(MAX(rows / SPLITS_PER_PART, LEAST_SPLIT_ROWS), most / 4);
    uint64_t end = first;
    while (end < part->end_row && end - first < least)
        end = MIN(part_group_at(part, end).end, part->end_row);
    uint64_t pieces = (end - first - 1) / most + 1;
    return first + (end - first) / pieces;
}

static enum status plan_part(void *context, size_t index, unsigned thread, struct error *error)
{
    (void)thread;
    const struct split_planning *planning = context;
    struct part part;
    enum status status = table_open_part(planning->table, index, &part, error);
    for (uint64_t row = part.first_row; status == OK && row < part.end_row;) {
        struct split split = {index, {row, end_of_split(&part, row)}, .filtered = part.filters};
        row = split.range.end;
        split.rows = planning->counted && split.filtered ? 0 : row - split.range.first;
        buffer_append(&planning->by_part[index], &split, sizeof split);
        status = buffer_check(&planning->by_part[index], error);
    }
    part_release(&part);
    return status;
}

static enum status list_splits(struct split_planning *planning, struct splits *splits,
                               struct error *error)
{
    size_t part_count = planning->table->part_count;
    planning->by_part = calloc(part_count + 1, sizeof *planning->by_part);
    if (!planning->by_part)
        return error_memory(error);
    enum status status =
        parallel_for(part_count, table_threads(planning->table), plan_part, planning, error);

    struct buffer all = {0};
    for (size_t i = 0; i < part_count; i++) {
        const struct split *items = (const struct split *)planning->by_part[i].data;
        size_t count = planning->by_part[i].size / sizeof *items;
        splits->bases[i + 1] = splits->bases[i] + (count ? items[count - 1].range.end : 0);
        if (status == OK && splits->bases[i + 1] > MAX_POSITION)
            status = FAIL(error, ERR_LIMIT, "the files claim more than 2^62 rows in all");
        buffer_append_span(&all, buffer_span(&planning->by_part[i]));
        buffer_release(&planning->by_part[i]);
    }
    free(planning->by_part);
    splits->items = (struct split *)all.data;
    splits->count = all.size / sizeof *splits->items;
    return status == OK ? buffer_check(&all, error) : status;
}

static bool is_filtered(void *splits, size_t split, unsigned thread)
{
    (void)thread;
    return ((const struct splits *)splits)->items[split].filtered;
}

static enum status count_split_rows(void *context, const struct split_batch *at,
                                    struct error *error)
{
    (void)error;
    struct splits *splits = context;
    splits->items[at->split - splits->items].rows += at->batch->rows;
    return OK;
}

static enum status make_splits(struct split_planning *planning, struct splits *splits,
                               struct error *error)
{
    struct table *table = planning->table;
    TRY(list_splits(planning, splits, error));
    const struct split_scan counting = {.table = table,
                                        .splits = splits,
                                        .threads = table_threads(table),
                                        .context = splits,
                                        .handle = count_split_rows,
                                        .wants = is_filtered};
    if (planning->counted)
        TRY(splits_scan(&counting, error));
    for (size_t i = 0; i < splits->count; i++) {
        splits->items[i].rows_before = splits->rows;
        splits->rows += splits->items[i].rows;
    }
    return OK;
}

static enum status fill_splits(void *context, struct cache_value *value, struct error *error)
{
    struct split_planning *planning = context;
    size_t bytes = sizeof(struct splits) + (planning->table->part_count + 1) * sizeof(uint64_t);
    struct splits *splits = calloc(1, bytes);
    if (!splits)
        return error_memory(error);
    if (make_splits(planning, splits, error) != OK) {
        free_splits(splits);
        return error_status(error);
    }
    *value = (struct cache_value){splits, bytes + splits->count * sizeof *splits->items};
    return OK;
}

enum status splits_get(struct table *table, bool counted, struct cache_entry **entry,
                       struct error *error)
{
    static const struct cache_type type = {fill_splits, free_splits};
    struct split_planning planning = {.table = table, .counted = counted};
    return cache_get(table->cache, (struct cache_key){&type, table->id, .major = counted},
                     &planning, entry, error);
}

static void close_reader(struct split_reader *reader)
{
    scan_free(reader->at.scan);
    part_release(&reader->part);
    reader->at.scan = NULL;
}

static enum status open_reader(struct split_reader *reader, size_t index, struct error *error)
{
    const struct split_scan *plan = reader->plan;
    struct part *part = &reader->part;
    close_reader(reader);
    TRY(plan->choice ? row_choice_open_part(plan->choice, plan->table, index, NULL, part, error)
                     : table_open_part(plan->table, index, part, error));
    struct field *columns = ARENA_ARRAY(&part->arena, struct field, plan->column_count);
    if (!columns)
        return arena_error(&part->arena, error);
    for (size_t i = 0; i < plan->column_count; i++)
        columns[i] = part->root.children[plan->columns ? plan->columns[i] : i];
    TRY(scan_new(part, &reader->at.scan, error));
    scan_expect(reader->at.scan, columns, plan->column_count);
    reader->part_index = index;
    reader->at.columns = columns;
    reader->at.base = plan->splits->bases[index];
    return OK;
}

static enum status pass_batch(void *context, struct scan *scan, const struct batch *batch,
                              struct error *error)
{
    (void)scan;
    struct split_reader *reader = context;
    reader->at.batch = batch;
    if (batch->rows)
        TRY(reader->plan->handle(reader->plan->context, &reader->at, error));
    reader->at.passed += batch->rows;
    return OK;
}

static bool has_chosen_row(const struct row_choice *choice, const struct split *split)
{
    uint64_t base = choice->splits->bases[split->part];
    size_t next = count_below(choice->positions, choice->count, base + split->range.first);
    return next < choice->count && choice->positions[next] < base + split->range.end;
}

static bool is_wanted(const struct split_scan *plan, size_t index, unsigned thread)
{
    return (!plan->wants || plan->wants(plan->context, index, thread)) &&
           (!plan->choice || has_chosen_row(plan->choice, &plan->splits->items[index]));
}

static enum status scan_split(void *readers, size_t turn, unsigned thread, struct error *error)
{
    struct split_reader *reader = (struct split_reader *)readers + thread;
    const struct split_scan *plan = reader->plan;
    size_t index = plan->order ? plan->order[turn] : turn;
    const struct split *split = &plan->splits->items[index];
    if (!is_wanted(plan, index, thread))
        return OK;
    if (!reader->at.scan || reader->part_index != split->part)
        TRY(open_reader(reader, split->part, error));
    reader->at.split = split;
    reader->at.passed = 0;
    return scan_range(reader->at.scan, split->range, pass_batch, reader, error);
}

struct trial_batch {
    const struct field *columns;
    size_t count;
    size_t bytes;
    bool is_read; /* filters may pass over rows without a batch */
};

/* What the values take once each row has its own, which a dictionary hides. */
static size_t spelled_out_bytes(const struct vector *vector)
{
    const struct field *field = vector->field;
    size_t bytes = vector->rows * sizeof(struct span);
    for (size_t row = 0; field->shape == SHAPE_LEAF && row < vector->rows; row++) {
        size_t entry = vector_entry(vector, row);
        if (entry < vector->entries)
            bytes += type_bytes(&field->type, vector->values, entry).size;
    }
    for (size_t i = 0; vector->children && i < field->child_count; i++)
        bytes += spelled_out_bytes(&vector->children[i]);
    return bytes;
}

static enum status read_batch(void *context, struct scan *scan, const struct batch *batch,
                              struct error *error)
{
    (void)batch;
    struct trial_batch *trial = context;
    trial->is_read = true;
    trial->bytes = 0;
    struct vector vector;
    for (size_t i = 0; i < trial->count; i++) {
        TRY(scan_read_unfiltered(scan, &trial->columns[i], &vector, error));
        trial->bytes += spelled_out_bytes(&vector);
    }
    return OK;
}

unsigned splits_fit_threads(struct part *part, const struct field *columns, size_t count,
                            uint64_t row, size_t own, unsigned threads)
{
    struct error ignored;
    struct scan *scan = NULL;
    if (threads <= LEAST_THREADS || row == part->end_row || scan_new(part, &scan, &ignored) != OK)
        return threads;
    scan_expect(scan, columns, count);
    struct trial_batch trial = {columns, .count = count};
    uint64_t next = row;
    enum status status = OK;
    while (status == OK && next < part->end_row && !trial.is_read)
        status = scan_step(scan, &next, part->end_row, read_batch, &trial, &ignored);
    struct read_memory memory = scan_memory(scan, row);
    scan_free(scan);
    /* A batch is coded by column, and then joined into rows. */
    size_t each = 2 * trial.bytes + memory.own + memory.pinned + memory.passing + own + 1;
    size_t fitting = budget_share(cache_budget(part_cache(part)), SHARE_BUILD_SCANS) / each;
    return (unsigned)MIN(MAX(fitting, LEAST_THREADS), threads);
}

/* By the first split that will be read. */
static unsigned fit_threads(struct split_reader *reader)
{
    const struct split_scan *plan = reader->plan;
    unsigned threads = (unsigned)MIN(plan->threads, plan->splits->count);
    for (size_t turn = 0; threads > LEAST_THREADS && turn < plan->splits->count; turn++) {
        size_t index = plan->order ? plan->order[turn] : turn;
        const struct split *split = &plan->splits->items[index];
        struct error ignored;
        if (!is_wanted(plan, index, 0))
            continue;
        if (open_reader(reader, split->part, &ignored) == OK)
            threads = splits_fit_threads(&reader->part, reader->at.columns, plan->column_count,
                                         split->range.first, 0, threads);
        break;
    }
    close_reader(reader);
    return threads;
}

enum status splits_scan(const struct split_scan *scan, struct error *error)
{
    struct split_reader *readers = calloc(scan->threads, sizeof *readers);
    if (!readers)
        return error_memory(error);
    for (unsigned i = 0; i < scan->threads; i++)
        readers[i] = (struct split_reader){.plan = scan, .at.thread = i};
    enum status status =
        parallel_for(scan->splits->count, fit_threads(readers), scan_split, readers, error);
    for (unsigned i = 0; i < scan->threads; i++)
        close_reader(&readers[i]);
    free(readers);
    return status;
}

enum status split_batch_read(const struct split_batch *at, size_t count, struct vector **vectors,
                             struct error *error)
{
    *vectors = ARENA_ARRAY(scan_arena(at->scan), struct vector, count);
    if (!*vectors)
        return arena_error(scan_arena(at->scan), error);
    for (size_t i = 0; i < count; i++)
        TRY(scan_read(at->scan, &at->columns[i], &(*vectors)[i], error));
    return OK;
}
