#include "table/value_files.h"

#include <stdlib.h>

#include "base/search.h"
#include "table/memory/conform.h"
#include "table/splits.h"
#include "table/steps/locate.h"
#include "value/file_type.h"

/* About as many names as the kernel asks for at once. Blocks start anew with each split. */
#define BLOCK_FILES 128

struct file_block {
    uint64_t first_row;
    size_t count;
    struct value_file files[BLOCK_FILES];
};

struct block_reading {
    struct table *table;
    const struct split *split;
    uint64_t first_row;
    uint64_t start; /* a position that no earlier row is at or after; UINT64_MAX if not known */
    struct part part;
    struct file_block *block;
};

struct value_copying {
    const struct field *column;
    struct buffer *out;
};

/* Where a folder's files disagree on the type, the values that are not bytes give their text. */
static enum status read_bytes(struct scan *scan, const struct field *column, struct vector *vector,
                              struct error *error)
{
    static const struct field text = {.type = {TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY}};
    TRY(scan_read(scan, column, vector, error));
    if (value_files_suit(column))
        return OK;
    return conform_leaf(vector, &text, &(struct scalar_options){0}, scan_arena(scan), error);
}

static struct span bytes_at(const struct vector *vector, size_t row)
{
    return type_bytes(&vector->field->type, vector->values, vector_entry(vector, row));
}

static enum status describe_batch(void *context, struct scan *scan, const struct batch *batch,
                                  struct error *error)
{
    struct block_reading *reading = context;
    struct file_block *block = reading->block;
    struct vector vector;
    TRY(read_bytes(scan, reading->part.root.children, &vector, error));
    for (size_t row = 0; row < batch->rows && block->count < BLOCK_FILES; row++) {
        struct value_file *file = &block->files[block->count++];
        *file = (struct value_file){.position =
                                        batch->first_row + (batch->kept ? batch->kept[row] : row),
                                    .part = (uint32_t)reading->split->part};
        if (vector_is_null(&vector, row))
            continue;
        struct span bytes = bytes_at(&vector, row);
        file->size = (uint32_t)bytes.size;
        file->extension =
            vector.field->type.kind == TYPE_STRING ? "txt" : file_type_extension(bytes);
    }
    return OK;
}

/* Counts the split's rows up to the block's first. */
static enum status find_start(struct block_reading *reading, struct error *error)
{
    struct row_search search = {.wanted = reading->first_row - reading->split->rows_before + 1};
    uint64_t first_row = reading->part.first_row;
    reading->part.first_row = reading->split->range.first;
    enum status status = part_locate_row(&reading->part, &search, error);
    reading->part.first_row = first_row;
    reading->start = search.position;
    return status;
}

static enum status read_block(struct block_reading *reading, struct error *error)
{
    const struct split *split = reading->split;
    TRY(table_open_part(reading->table, split->part, &reading->part, error));
    if (reading->start == UINT64_MAX)
        TRY(find_start(reading, error));
    struct scan *scan = NULL;
    TRY(scan_new(&reading->part, &scan, error));
    enum status status = OK;
    for (uint64_t row = reading->start;
         status == OK && row < split->range.end && reading->block->count < BLOCK_FILES;) {
        uint64_t end = split->filtered ? split->range.end
                                       : MIN(split->range.end, reading->start + BLOCK_FILES);
        status = scan_step(scan, &row, end, describe_batch, reading, error);
    }
    scan_free(scan);
    return status;
}

static enum status fill_block(void *context, struct cache_value *value, struct error *error)
{
    struct block_reading *reading = context;
    reading->block = calloc(1, sizeof *reading->block);
    if (!reading->block)
        return error_memory(error);
    reading->block->first_row = reading->first_row;
    enum status status = read_block(reading, error);
    part_release(&reading->part);
    if (status == OK)
        *value = (struct cache_value){reading->block, sizeof *reading->block};
    else
        free(reading->block);
    return status;
}

enum status value_files_open(struct value_files *files, struct error *error)
{
    TRY(splits_get(files->table, true, &files->splits, error));
    files->rows = ((const struct splits *)cache_data(files->splits))->rows;
    return OK;
}

void value_files_release(struct value_files *files)
{
    cache_release(&files->block, CACHE_KEEP);
    cache_release(&files->splits, CACHE_KEEP);
}

static const struct split *split_of_row(const struct splits *splits, uint64_t row)
{
    const struct split *items = splits->items;
    return items + count_below_strided(&items->rows_before, sizeof *items, splits->count, row + 1) -
           1;
}

static enum status pin_block(struct value_files *files, uint64_t row, struct error *error)
{
    static const struct cache_type type = {fill_block, free};
    struct cache *cache = files->table->cache;
    const struct split *split = split_of_row(cache_data(files->splits), row);
    uint64_t skipped = (row - split->rows_before) / BLOCK_FILES * BLOCK_FILES;
    struct block_reading reading = {files->table, split, split->rows_before + skipped,
                                    .start = split->range.first + skipped};
    struct cache_key key = {&type, files->table->id, .major = reading.first_row};
    cache_release(&files->block, CACHE_KEEP);
    if (split->filtered && skipped) {
        struct cache_key before = key;
        before.major -= BLOCK_FILES;
        struct cache_entry *entry = cache_find(cache, before);
        const struct file_block *block = entry ? cache_data(entry) : NULL;
        reading.start = block ? block->files[BLOCK_FILES - 1].position + 1 : UINT64_MAX;
        cache_release(&entry, CACHE_KEEP);
    }
    return cache_get(cache, key, &reading, &files->block, error);
}

enum status value_files_find(struct value_files *files, uint64_t row, struct value_file *file,
                             struct error *error)
{
    const struct file_block *block = files->block ? cache_data(files->block) : NULL;
    if (!block || row - block->first_row >= block->count) {
        TRY(pin_block(files, row, error));
        block = cache_data(files->block);
    }
    *file = block->files[row - block->first_row];
    return OK;
}

static enum status copy_value(void *context, struct scan *scan, const struct batch *batch,
                              struct error *error)
{
    const struct value_copying *copying = context;
    struct vector vector;
    TRY(read_bytes(scan, copying->column, &vector, error));
    if (batch->rows && !vector_is_null(&vector, 0))
        buffer_append_span(copying->out, bytes_at(&vector, 0));
    return buffer_check(copying->out, error);
}

enum status value_files_read(const struct value_files *files, struct value_file file,
                             struct buffer *out, struct error *error)
{
    struct part part;
    struct scan *scan = NULL;
    enum status status = table_open_part(files->table, file.part, &part, error);
    if (status == OK)
        status = scan_new(&part, &scan, error);
    if (status == OK)
        status = scan_range(scan, (struct row_range){file.position, file.position + 1}, copy_value,
                            &(struct value_copying){part.root.children, out}, error);
    scan_free(scan);
    part_release(&part);
    return status;
}
