#include "table/table.h"

#include <stdlib.h>

#include "table/supplier.h"

void part_release(struct part *part)
{
    for (struct filter *filter = part->filters; filter; filter = filter->next) {
        if (filter->release)
            filter->release(filter);
    }
    if (part->supplier)
        part->supplier->ops->release(part->supplier);
    parquet_file_close(&part->file);
    arena_release(&part->arena);
    *part = (struct part){0};
}

struct cache *part_cache(const struct part *part)
{
    return part->file ? part->file->cache : part->supplier->cache;
}

const char *part_name(const struct part *part)
{
    return part->file ? source_path(part->file->source) : part->supplier->name;
}

struct digest part_id(const struct part *part)
{
    return part->file ? part->file->id : part->supplier->id;
}

struct digest part_stored_id(const struct part *part)
{
    return part->file ? part->file->stored_id : part->supplier->stored_id;
}

bool part_is_in_memory(const struct part *part)
{
    return !part->file && part->supplier->in_memory;
}

const struct row_group *part_row_group(const struct part *part, uint64_t row)
{
    const struct footer *footer = &part->file->footer;
    return &footer->groups[footer_group_of(footer, row)];
}

struct row_range part_group_at(const struct part *part, uint64_t row)
{
    if (!part->file)
        return part->supplier->ops->group_at(part->supplier, row);
    const struct row_group *group = part_row_group(part, row);
    return (struct row_range){group->first_row, group->first_row + group->rows};
}

void part_add_rows_to_digest(const struct part *part, struct digest *digest)
{
    digest_add_digest(digest, part_stored_id(part));
    digest_add_digest(digest, part->filters_id);
    digest_add_number(digest, part->first_row);
    digest_add_number(digest, part->end_row);
}

void part_add_filter(struct part *part, struct filter *filter, struct digest id)
{
    struct filter **last = &part->filters;
    while (*last)
        last = &(*last)->next;
    filter->next = NULL;
    *last = filter;
    digest_add_digest(&part->filters_id, id);
}

void table_init(struct table *table, const struct table_ops *ops, struct cache *cache,
                struct digest id, struct table *input)
{
    *table = (struct table){.ops = ops,
                            .id = id,
                            .input = input ? table_retain(input) : NULL,
                            .cache = cache,
                            .references = 1};
}

void *table_new(size_t size, const struct table_ops *ops, struct digest id, struct table *input)
{
    struct table *table = calloc(1, size);
    if (table) {
        table_init(table, ops, input->cache, id, input);
        table->memory = size;
    }
    return table;
}

struct table *table_retain(struct table *table)
{
    atomic_fetch_add(&table->references, 1);
    return table;
}

void table_release(struct table **table)
{
    struct table *next = *table;
    *table = NULL;
    while (next && atomic_fetch_sub(&next->references, 1) == 1) {
        struct table *input = next->input;
        struct arena arena = next->arena;
        if (next->ops->destroy)
            next->ops->destroy(next);
        else
            free(next);
        arena_release(&arena);
        next = input;
    }
}

static enum status prepare(void *context, struct error *error)
{
    struct table *table = context;
    struct table *input = table->input;
    if (input) {
        TRY(table_prepare(input, error));
        table->schema = input->schema;
        table->part_count = input->part_count;
        table->only_source = input->only_source;
        table->remark = input->remark;
    }
    if (table->ops->prepare)
        TRY(table->ops->prepare(table, error));
    table->memory += table->arena.reserved;
    return OK;
}

enum status table_prepare(struct table *table, struct error *error)
{
    return once_run(&table->prepared, prepare, table, error);
}

enum status table_open_part(struct table *table, size_t index, struct part *part,
                            struct error *error)
{
    *part = (struct part){0};
    return table->ops->open_part(table, index, part, error);
}

unsigned table_threads(const struct table *table)
{
    return cache_budget(table->cache)->threads;
}

bool table_may_skip(void)
{
    const char *skip = getenv("PARQUETFS_SKIP");
    return !skip || strcmp(skip, "off") != 0;
}

struct table *table_base(struct table *table)
{
    while (table->input)
        table = table->input;
    return table;
}

enum status table_visit_sources(struct table *table, table_source_fn *visit, void *context,
                                struct error *error)
{
    struct table *base = table_base(table);
    return base->ops->visit_sources(base, visit, context, error);
}

static enum status count_batch(void *context, struct scan *scan, const struct batch *batch,
                               struct error *error)
{
    (void)scan;
    (void)error;
    *(uint64_t *)context += batch->rows;
    return OK;
}

enum status table_count_rows(struct table *table, uint64_t *rows, struct error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < table->part_count; i++) {
        TRY(waiter_check(error));
        struct part part;
        enum status status = table_open_part(table, i, &part, error);
        if (status == OK && part.filters)
            status = scan_part(&part, count_batch, &total, error);
        else
            total += part.end_row - part.first_row;
        part_release(&part);
        TRY(status);
    }
    *rows = total;
    return OK;
}
