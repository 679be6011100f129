#include "parquet/slab.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "parquet/levels.h"
#include "value/vector_kernel.h"

/* The footer cannot tell how much a dictionary of long strings expands. */
#define SLAB_OVERSHOOT 16

/* The arrays follow it in the same allocation. */
struct slab {
    struct column_batch whole;
};

struct slab_request {
    struct column_reader *column;
    struct slab_rows rows;
};

size_t slab_row_bytes(const struct leaf *leaf, const struct chunk *chunk, uint64_t rows)
{
    double levels = (double)chunk->value_count / (double)rows;
    double bytes = levels * (double)(type_width(&leaf->type) + (leaf->max_repetition ? 2 : 0));
    if (leaf->type.physical == PHYSICAL_BYTE_ARRAY)
        bytes += (double)chunk->uncompressed_size / (double)rows;
    return (size_t)MIN(MAX(bytes, 1), (double)MAX_ROW_BYTES);
}

static const uint8_t *copy_bytes(uint8_t **end, const uint8_t *data, size_t size)
{
    uint8_t *copy = *end;
    if (!data)
        return NULL;
    memcpy(copy, data, size);
    *end += size;
    return copy;
}

static size_t string_bytes(const struct column_batch *batch)
{
    const struct span *entries = batch->entries;
    size_t total = 0;
    for (size_t i = 0; i < batch->value_count; i++)
        total += entries[batch->indices ? batch->indices[i] : i].size;
    return total;
}

static enum status copy_batch(const struct column_batch *batch, const struct type *type,
                              struct arena *arena, struct cache_value *value, struct error *error)
{
    bool strings = type->physical == PHYSICAL_BYTE_ARRAY;
    size_t array_bytes = batch->value_count * type_width(type);
    size_t bytes = sizeof(struct slab) + array_bytes + (strings ? string_bytes(batch) : 0) +
                   batch->level_count * (!!batch->definition + !!batch->repetition) + SLACK;
    if (!arena_charge(arena, bytes))
        return arena_error(arena, error);
    struct slab *slab = malloc(bytes);
    if (!slab)
        return error_memory(error);

    void *values = slab + 1;
    uint8_t *end = (uint8_t *)values + array_bytes;
    if (batch->indices)
        KERNEL(vector_kernels)
            ->gather(batch->entries, type_width(type), batch->indices, batch->value_count, values);
    else
        memcpy(values, batch->entries, array_bytes);
    for (struct span *span = values; strings && span < (struct span *)values + batch->value_count;
         span++)
        span->data = copy_bytes(&end, span->data, span->size);

    slab->whole = (struct column_batch){
        .level_count = batch->level_count, .value_count = batch->value_count, .entries = values};
    slab->whole.definition = copy_bytes(&end, batch->definition, batch->level_count);
    slab->whole.repetition = copy_bytes(&end, batch->repetition, batch->level_count);
    *value = (struct cache_value){slab, bytes};
    return OK;
}

static enum status fill(void *context, struct cache_value *value, struct error *error)
{
    const struct slab_request *request = context;
    struct column_reader *column = request->column;
    const struct leaf *leaf = column->pages.leaf;
    const struct row_group *group = &column->pages.loader->file->footer.groups[request->rows.group];
    size_t expected =
        request->rows.count * slab_row_bytes(leaf, &group->chunks[column->leaf], group->rows);
    struct arena arena = {.limit = request->rows.count > 1 ? expected * SLAB_OVERSHOOT + 8 * MIB
                                                           : MAX_ROW_BYTES,
                          .is_batch = request->rows.count > 1};
    struct column_batch batch;
    enum status status = column_read(column, request->rows.group, request->rows.first,
                                     request->rows.count, &arena, &batch, error);
    if (status == OK)
        status = copy_batch(&batch, &leaf->type, &arena, value, error);
    column_reader_pause(column);
    arena_release(&arena);
    return status;
}

static const struct cache_type cached_slab = {fill, free};

static void advance(struct slab_reader *reader, const struct column_batch *whole,
                    const struct leaf *leaf, size_t rows)
{
    size_t end = reader->level + rows;
    if (whole->repetition) {
        end = reader->level;
        for (size_t starts = 0; end < whole->level_count; end++) {
            starts += whole->repetition[end] == 0;
            if (starts > rows)
                break;
        }
    }
    size_t levels = end - reader->level;
    reader->value += whole->definition ? levels_count_from(whole->definition + reader->level,
                                                           levels, leaf->max_definition)
                                       : levels;
    reader->level = end;
    reader->row += rows;
}

enum status slab_enter(struct slab_reader *reader, struct column_reader *column,
                       const struct slab_rows *rows, bool wait, struct error *error)
{
    const struct parquet_file *file = column->pages.loader->file;
    struct cache_key key = {&cached_slab,
                            {file->id.low + rows->count, file->id.high},
                            parquet_file_chunk(file, rows->group, column->leaf),
                            rows->first};
    if (memcmp(&key, &reader->key, sizeof key) != 0) {
        if (!reader->slab && reader->key.type)
            reader->slab = cache_find(file->cache, reader->key);
        cache_release(&reader->slab, CACHE_SPENT);
        *reader = (struct slab_reader){.key = key};
    }
    if (reader->slab || (!wait && cache_contains(file->cache, key)))
        return OK;
    return cache_get(file->cache, key, &(struct slab_request){column, *rows}, &reader->slab, error);
}

void slab_read(struct slab_reader *reader, const struct leaf *leaf, size_t row, size_t rows,
               struct column_batch *batch)
{
    if (row < reader->row)
        reader->row = reader->level = reader->value = 0;
    const struct column_batch *whole = &((const struct slab *)cache_data(reader->slab))->whole;
    advance(reader, whole, leaf, row - reader->row);
    const struct slab_reader start = *reader;
    advance(reader, whole, leaf, rows);
    *batch = (struct column_batch){
        .level_count = reader->level - start.level,
        .definition = whole->definition ? whole->definition + start.level : NULL,
        .repetition = whole->repetition ? whole->repetition + start.level : NULL,
        .value_count = reader->value - start.value,
        .entries = (const uint8_t *)whole->entries + start.value * type_width(&leaf->type),
        .entry_count = reader->value - start.value};
}

void slab_reader_pause(struct slab_reader *reader)
{
    cache_release(&reader->slab, CACHE_KEEP);
}
