#include "table/memory/memory_table.h"

#include <stdlib.h>

#include "table/memory/packing.h"
#include "table/supplier.h"

#define PREFETCH_ROWS 8
/* Before the rows are made, their size is a guess. */
#define TYPICAL_VALUE_BYTES 8

struct rows_to_make {
    const struct memory_table *table;
    struct row_range range;
    const bool *wanted; /* by column; NULL for all */
    struct memory_limit *limit;
};

struct batch_column {
    const struct span *values; /* by row; NULL if the rows in memory lack this column */
    struct vector vector;      /* once it has a field */
};

struct memory_supplier {
    struct supplier supplier;
    const struct memory_table *table;
    struct row_range range; /* of the scan */
    bool *wanted;           /* by column */
    struct result_pins pins;
    struct buffer replaced; /* pins on rows that the batch may still point into */

    struct row_range batch;
    struct batch_column *columns; /* NULL until the batch is read */
};

static struct memory_table *memory_table_of(struct table *table)
{
    return CONTAINER_OF(table, struct memory_table, table);
}

static struct memory_supplier *memory_supplier_of(struct supplier *supplier)
{
    return CONTAINER_OF(supplier, struct memory_supplier, supplier);
}

enum status packed_rows_take(struct packed_rows *rows, struct buffer *bytes, struct error *error)
{
    rows->bytes = *bytes;
    *bytes = (struct buffer){0};
    TRY(buffer_check(&rows->bytes, error));
    struct span all = buffer_span(&rows->bytes);
    rows->rows = ARENA_ARRAY(rows->arenas, const uint8_t *, all.size / rows->column_count);
    if (!rows->rows)
        return arena_error(rows->arenas, error);
    for (const uint8_t *at = all.data; (size_t)(at - all.data) < all.size;) {
        rows->rows[rows->range.end++] = at;
        for (size_t i = 0; i < rows->column_count; i++)
            packing_take(&at);
    }
    return OK;
}

static void free_rows(void *data)
{
    struct packed_rows *rows = data;
    if (rows->held)
        rows->held->bytes -= rows->held_bytes;
    for (size_t i = 0; i < rows->arena_count; i++)
        arena_release(&rows->arenas[i]);
    buffer_release(&rows->bytes);
    cache_release(&rows->pin, CACHE_KEEP);
    free(rows);
}

static enum status make_rows(const struct rows_to_make *job, struct packed_rows *rows,
                             struct error *error)
{
    size_t count = job->table->schema.child_count;
    size_t *columns = ARENA_ARRAY(rows->arenas, size_t, count);
    if (!columns)
        return arena_error(rows->arenas, error);
    for (size_t i = 0; i < count; i++) {
        if (!job->wanted || job->wanted[i])
            columns[rows->column_count++] = i;
    }
    rows->columns = columns;
    rows->range = job->range;
    return job->table->ops->fill(job->table, rows, job->limit, error);
}

static enum status build_rows(const struct rows_to_make *job, struct cache_value *value,
                              struct error *error)
{
    size_t threads = table_threads(&job->table->table);
    size_t bytes = sizeof(struct packed_rows) + threads * sizeof(struct arena);
    struct packed_rows *rows = calloc(1, bytes);
    if (!rows)
        return error_memory(error);
    rows->arena_count = threads;
    if (make_rows(job, rows, error) != OK) {
        free_rows(rows);
        return error_status(error);
    }
    for (size_t i = 0; i < threads; i++) {
        bytes += rows->arenas[i].reserved;
        rows->held_bytes += rows->arenas[i].used;
    }
    if (memory_is_large(job->table->table.cache, rows->held_bytes)) {
        rows->held = cache_held_results(job->table->table.cache);
        rows->held->bytes += rows->held_bytes;
    }
    *value = (struct cache_value){rows, bytes + rows->bytes.capacity};
    return OK;
}

static enum status fill_rows(void *context, struct cache_value *value, struct error *error)
{
    struct rows_to_make job = *(const struct rows_to_make *)context;
    const struct memory_table *table = job.table;
    struct memory_limit limit = memory_limit_of(&table->table, table->ops->step, table->level);
    job.limit = &limit;
    enum status status = build_rows(&job, value, error);
    if (status != OK && limit.is_deferred) {
        memory_limit_release(&limit);
        limit = memory_limit_of(&table->table, table->ops->step, table->level);
        status = memory_await_turn(&limit, error);
        if (status == OK)
            status = build_rows(&job, value, error);
    }
    memory_limit_release(&limit);
    return status;
}

static enum status pin_rows(struct rows_to_make job, struct cache_entry **entry,
                            struct error *error)
{
    static const struct cache_type type = {fill_rows, free_rows};
    const struct table *table = &job.table->table;
    job.range = job.table->ops->by_range ? job.range : (struct row_range){0};
    job.wanted = job.table->ops->by_column ? job.wanted : NULL;
    struct cache_key key = {&type, table->id, job.range.first, job.range.end};
    if (job.wanted)
        digest_add(&key.owner, job.wanted, table->schema.child_count * sizeof *job.wanted);
    return cache_get(table->cache, key, &job, entry, error);
}

enum status memory_table_pin_rows(struct table *table, struct cache_entry **entry,
                                  struct error *error)
{
    return pin_rows((struct rows_to_make){.table = memory_table_of(table)}, entry, error);
}

static struct row_range group_at(const struct supplier *supplier, uint64_t row)
{
    (void)supplier;
    /* Any will do. These keep threads from sharing a batch. */
    const uint64_t rows = 65536;
    return (struct row_range){row - row % rows, row - row % rows + rows};
}

static enum status begin(struct supplier *supplier, struct row_range rows, struct error *error)
{
    (void)error;
    struct memory_supplier *self = memory_supplier_of(supplier);
    result_pins_resume(&self->pins);
    const struct packed_rows *packed = self->pins.rows ? cache_data(self->pins.rows) : NULL;
    if (packed && (rows.first < packed->range.first || rows.end > packed->range.end))
        cache_release(&self->pins.rows, CACHE_KEEP);
    self->range = rows;
    return OK;
}

static void expect(struct supplier *supplier, uint32_t column)
{
    memory_supplier_of(supplier)->wanted[column] = true;
}

static struct row_estimate estimate(struct supplier *supplier, uint64_t row)
{
    (void)row;
    const struct memory_supplier *self = memory_supplier_of(supplier);
    size_t values = 1;
    for (size_t i = 0; i < self->table->schema.child_count; i++)
        values += self->wanted[i];
    return (struct row_estimate){values, values * TYPICAL_VALUE_BYTES, values * TYPICAL_VALUE_BYTES,
                                 0};
}

static void release_replaced(struct memory_supplier *self)
{
    struct cache_entry **pins = (struct cache_entry **)self->replaced.data;
    for (size_t i = 0; i < self->replaced.size / sizeof(struct cache_entry *); i++)
        cache_release(&pins[i], CACHE_SPENT);
    buffer_release(&self->replaced);
}

static enum status start(struct supplier *supplier, struct row_range *rows, struct error *error)
{
    (void)error;
    struct memory_supplier *self = memory_supplier_of(supplier);
    result_pins_resume(&self->pins);
    release_replaced(self);
    self->batch = *rows;
    self->columns = NULL;
    return OK;
}

/* Filters do not say ahead what they read. Rows that lack a column are made again with all. */
static enum status load(struct memory_supplier *self, uint32_t column, struct error *error)
{
    const struct field *schema = &self->table->schema;
    self->wanted[column] = true;
    if (self->pins.rows) {
        for (size_t i = 0; i < schema->child_count; i++)
            self->wanted[i] |= !schema->children[i].hidden;
        buffer_append(&self->replaced, &self->pins.rows, sizeof(struct cache_entry *));
        TRY(buffer_check(&self->replaced, error));
        self->pins.rows = NULL;
    }
    self->columns = NULL;
    return pin_rows((struct rows_to_make){self->table, self->range, .wanted = self->wanted},
                    &self->pins.rows, error);
}

static enum status find_values(struct memory_supplier *self, struct arena *arena,
                               struct error *error)
{
    const struct packed_rows *packed = cache_data(self->pins.rows);
    if (packed->held || (packed->pin && ((struct packed_rows *)cache_data(packed->pin))->held))
        memory_note_read(self->pins.cache, self->table->level);
    const uint8_t **rows = packed->rows + (self->batch.first - packed->range.first);
    size_t count = self->batch.end - self->batch.first;
    size_t column_count = packed->column_count;
    struct batch_column *by_column =
        ARENA_ZEROED(arena, struct batch_column, self->table->schema.child_count);
    /* An odd stride keeps the columns out of one another's cache sets. */
    size_t stride = (count + 4) | 4;
    struct span *values = ARENA_ARRAY(arena, struct span, stride * column_count);
    if (!by_column || !values)
        return arena_error(arena, error);
    for (size_t row = 0; row < count; row++) {
        const uint8_t *ahead = rows[MIN(row + PREFETCH_ROWS, count - 1)];
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + SLACK);
        const uint8_t *at = rows[row];
        for (size_t i = 0; i < column_count; i++)
            values[i * stride + row] = packing_take(&at);
    }
    for (size_t i = 0; i < column_count; i++)
        by_column[packed->columns[i]].values = values + i * stride;
    self->columns = by_column;
    return OK;
}

static enum status read_column(struct supplier *supplier, uint32_t column, struct arena *arena,
                               struct vector *out, struct error *error)
{
    struct memory_supplier *self = memory_supplier_of(supplier);
    if (self->pins.rows && !self->columns)
        TRY(find_values(self, arena, error));
    if (!self->columns || !self->columns[column].values) {
        TRY(load(self, column, error));
        TRY(find_values(self, arena, error));
    }
    struct batch_column *own = &self->columns[column];
    *out = own->vector;
    if (!out->field)
        TRY(packing_unpack(&self->table->schema.children[column], own->values,
                           self->batch.end - self->batch.first, arena, out, error));
    own->vector = *out;
    return OK;
}

static void pause_reading(struct supplier *supplier)
{
    struct memory_supplier *self = memory_supplier_of(supplier);
    release_replaced(self);
    result_pins_pause(&self->pins);
}

static void release(struct supplier *supplier)
{
    struct memory_supplier *self = memory_supplier_of(supplier);
    result_pins_resume(&self->pins);
    release_replaced(self);
    cache_release(&self->pins.rows, CACHE_KEEP);
    cache_release(&self->pins.counted, CACHE_KEEP);
}

static enum status count_rows(struct memory_supplier *self, uint64_t *rows, struct error *error)
{
    if (self->table->ops->count)
        return self->table->ops->count(self->table, rows, &self->pins.counted, error);
    TRY(load(self, 0, error));
    *rows = ((const struct packed_rows *)cache_data(self->pins.rows))->range.end;
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    static const struct supplier_ops ops = {group_at, begin,       expect,        estimate,
                                            start,    read_column, pause_reading, release};
    (void)index;
    const char *name = table->only_source ? source_path(table->only_source) : "";
    size_t count = table->schema.child_count;
    struct memory_supplier *self = ARENA_ARRAY(&part->arena, struct memory_supplier, 1);
    struct field *columns = ARENA_ARRAY(&part->arena, struct field, count);
    bool *wanted = ARENA_ZEROED(&part->arena, bool, count);
    if (!self || !columns || !wanted)
        return arena_error(&part->arena, error);
    *self = (struct memory_supplier){
        .supplier = {&ops, table->id, table->id, table->cache, name, .in_memory = true},
        .table = memory_table_of(table),
        .wanted = wanted,
        .pins = {.cache = table->cache, .losses = &memory_table_of(table)->losses},
    };
    part->supplier = &self->supplier;
    for (uint32_t i = 0; i < count; i++)
        TRY(supplier_field(&table->schema.children[i], i, &part->arena, &columns[i], error));
    part->root = table->schema;
    part->root.children = columns;
    return count_rows(self, &part->end_row, error);
}

static enum status prepare(struct table *table, struct error *error)
{
    struct memory_table *self = memory_table_of(table);
    if (self->helper)
        TRY(table_prepare(self->helper, error));
    table->schema = self->schema;
    table->part_count = 1;
    table->memory = sizeof *self + (self->helper ? self->helper->memory : 0);
    return OK;
}

static void destroy(struct table *table)
{
    struct memory_table *self = memory_table_of(table);
    table_release(&self->helper);
    free(self);
}

enum status memory_schema_make(const struct memory_column *columns, size_t count,
                               struct arena *arena, struct field *schema, struct error *error)
{
    struct field *fields = ARENA_ARRAY(arena, struct field, count);
    if (!fields)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++)
        fields[i] = (struct field){.name = span_of(columns[i].name),
                                   .id = FIELD_NO_ID,
                                   .nullable = columns[i].nullable,
                                   .type = columns[i].type};
    *schema = (struct field){
        .id = FIELD_NO_ID, .shape = SHAPE_STRUCT, .children = fields, .child_count = count};
    return OK;
}

enum status memory_table_new(struct memory_table *plan, struct table **table, struct error *error)
{
    static const struct table_ops ops = {prepare, open_part, .destroy = destroy};
    struct memory_table *self = malloc(sizeof *self);
    if (!self) {
        table_release(&plan->helper);
        arena_release(&plan->table.arena);
        return error_memory(error);
    }
    *self = *plan;
    table_init(&self->table, &ops, plan->table.cache, plan->table.id, plan->table.input);
    self->table.arena = plan->table.arena;
    struct table *below = self->helper ? self->helper : self->table.input;
    while (below && below->ops != &ops)
        below = below->input;
    self->level = below ? memory_table_of(below)->level + 1 : 0;
    *table = &self->table;
    return OK;
}
