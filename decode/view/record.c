#include "view/record.h"

#include <stdlib.h>

#include "base/cursor.h"
#include "parquet/seek_points.h"
#include "view/store.h"

/*
 * A record is: the column count and the entry count, 8 bytes each; a digest per column; the
 * entries, each followed by a `struct column_size` per column; and the file's seek points.
 */
struct record_entry {
    uint64_t first_row;
    uint64_t end_row;
    uint64_t rows;
};

struct record {
    size_t column_count;
    struct span columns;
    struct span entries;
    struct span seek_points;
};

/* The record of a part's own columns is where every selection from them looks first. */
enum record_name {
    RECORD_OF_PART,
    RECORD_OF_SELECTION
};

struct record_request {
    struct store *store;
    struct digest key;
};

static struct digest column_id(const struct field *column)
{
    struct digest id = {0};
    field_add_to_digest(column, &id);
    return id;
}

static struct digest record_key(const struct renderer *renderer, enum record_name name)
{
    const struct part *part = &renderer->part;
    struct digest key = renderer->style->id;
    part_add_rows_to_digest(part, &key);
    for (size_t i = 0; name == RECORD_OF_SELECTION && i < renderer->layout.count; i++)
        digest_add_digest(&key, column_id(&renderer->layout.columns[i]));
    return key;
}

static size_t entry_bytes(size_t column_count)
{
    return sizeof(struct record_entry) + column_count * sizeof(struct column_size);
}

void record_add_entry(const struct renderer *renderer, struct buffer *entries)
{
    const struct render_totals *totals = &renderer->totals;
    buffer_append(entries, &(struct record_entry){totals->first_row, totals->end_row, totals->rows},
                  sizeof(struct record_entry));
    buffer_append(entries, totals->columns, renderer->layout.count * sizeof *totals->columns);
}

static void destroy_bytes(void *bytes)
{
    buffer_release(bytes);
    free(bytes);
}

static struct cache_value value_of(struct buffer *bytes)
{
    return (struct cache_value){bytes, sizeof *bytes + bytes->capacity + SLACK};
}

static enum status load(void *context, struct cache_value *value, struct error *error)
{
    const struct record_request *request = context;
    struct buffer *bytes = calloc(1, sizeof *bytes);
    if (!bytes || !store_load(request->store, request->key, bytes)) {
        free(bytes);
        return FAIL(error, ERR_NOT_FOUND, "not in the index");
    }
    *value = value_of(bytes);
    return OK;
}

static const struct cache_type cached_record = {load, destroy_bytes};

static struct cache_entry *pin_record(struct cache *cache, struct store *store, struct digest key)
{
    struct error ignored;
    struct cache_entry *entry;
    enum status status = cache_get(cache, (struct cache_key){&cached_record, .owner = key},
                                   &(struct record_request){store, key}, &entry, &ignored);
    return status == OK ? entry : NULL;
}

static int by_first_row(const void *a, const void *b)
{
    uint64_t x = ((const struct record_entry *)a)->first_row;
    uint64_t y = ((const struct record_entry *)b)->first_row;
    return (x > y) - (x < y);
}

void record_save(const struct renderer *renderer, struct buffer *entries, struct store *store)
{
    const struct layout *layout = &renderer->layout;
    struct buffer *bytes = calloc(1, sizeof *bytes);
    if (!bytes)
        return;
    const uint64_t counts[] = {layout->count, entries->size / entry_bytes(layout->count)};
    if (entries->size)
        qsort(entries->data, counts[1], entry_bytes(layout->count), by_first_row);
    buffer_reserve(bytes, sizeof counts + layout->count * sizeof(struct digest) + entries->size);
    buffer_append(bytes, counts, sizeof counts);
    for (size_t i = 0; i < layout->count; i++) {
        struct digest id = column_id(&layout->columns[i]);
        buffer_append(bytes, &id, sizeof id);
    }
    buffer_append_span(bytes, buffer_span(entries));
    if (renderer->part.file)
        seek_points_save(renderer->part.file->seek_points, bytes);
    if (bytes->failed) {
        destroy_bytes(bytes);
        return;
    }

    /* The same file may be a whole part of several tables, with other columns in each. */
    struct digest key = record_key(renderer, RECORD_OF_PART);
    struct cache_entry *taken =
        cache_find(renderer->table->cache, (struct cache_key){&cached_record, .owner = key});
    if (taken || renderer->part.projected)
        key = record_key(renderer, RECORD_OF_SELECTION);
    cache_release(&taken, CACHE_KEEP);

    if (store && !part_is_in_memory(&renderer->part))
        store_save(store, key, buffer_span(bytes));
    cache_put(renderer->table->cache, (struct cache_key){&cached_record, .owner = key},
              value_of(bytes));
}

static bool parse(struct span bytes, struct record *record)
{
    struct cursor cursor = cursor_over(bytes);
    record->column_count = cursor_u64(&cursor);
    uint64_t entry_count = cursor_u64(&cursor);
    if (record->column_count > bytes.size ||
        entry_count > bytes.size / entry_bytes(record->column_count))
        return false;
    record->columns = cursor_take(&cursor, record->column_count * sizeof(struct digest));
    record->entries = cursor_take(&cursor, entry_count * entry_bytes(record->column_count));
    record->seek_points = cursor_rest(&cursor);
    return !cursor.failed;
}

/* Each search starts after the last match, which makes columns in their own order linear. */
static bool match_columns(const struct record *record, const struct layout *layout, size_t *places)
{
    size_t place = 0;
    for (size_t i = 0; i < layout->count; i++) {
        struct digest id = column_id(&layout->columns[i]);
        size_t tried = 0;
        while (tried < record->column_count &&
               memcmp(record->columns.data + place * sizeof id, &id, sizeof id) != 0) {
            place = (place + 1) % record->column_count;
            tried++;
        }
        if (tried == record->column_count)
            return false;
        places[i] = place;
    }
    return true;
}

static uint64_t entry_text_bytes(const struct layout *layout, const size_t *places,
                                 const uint8_t *entry, uint64_t rows)
{
    uint64_t bytes = rows * layout->glue_bytes;
    for (size_t i = 0; i < layout->count; i++) {
        struct column_size size;
        memcpy(&size, entry + entry_bytes(places[i]), sizeof size);
        bytes += layout_column_bytes(layout, size);
    }
    return bytes;
}

/* A few columns of a wide table make small entries, which are merged into blocks. */
static bool make_blocks(const struct renderer *renderer, const struct record *record,
                        const size_t *places, struct buffer *blocks)
{
    struct block block = {.end_row = renderer->part.first_row};
    size_t stride = entry_bytes(record->column_count);
    for (size_t at = 0; at < record->entries.size; at += stride) {
        struct record_entry entry;
        memcpy(&entry, record->entries.data + at, sizeof entry);
        if (entry.first_row < block.end_row || entry.end_row <= entry.first_row ||
            entry.end_row > renderer->part.end_row || entry.rows > entry.end_row - entry.first_row)
            return false;
        uint64_t bytes =
            entry_text_bytes(&renderer->layout, places, record->entries.data + at, entry.rows);
        if (bytes > GIB)
            return false;

        if (block.bytes &&
            (block.bytes + bytes > BLOCK_BYTES || entry.end_row - block.first_row > BLOCK_ROWS)) {
            buffer_append(blocks, &block, sizeof block);
            block.bytes = 0;
        }
        if (!block.bytes)
            block.first_row = entry.first_row;
        block.end_row = entry.end_row;
        block.bytes += (uint32_t)bytes;
    }
    if (block.bytes)
        buffer_append(blocks, &block, sizeof block);
    return !blocks->failed;
}

bool record_read(const struct renderer *renderer, struct span bytes, struct buffer *blocks)
{
    struct record record;
    size_t *places = calloc(renderer->layout.count + 1, sizeof *places);
    bool usable = places && parse(bytes, &record) &&
                  match_columns(&record, &renderer->layout, places) &&
                  make_blocks(renderer, &record, places, blocks);
    free(places);
    if (!usable) {
        buffer_release(blocks);
        return false;
    }
    struct parquet_file *file = renderer->part.file;
    if (file)
        cache_charge(file->entry,
                     (ptrdiff_t)seek_points_load(file->seek_points, record.seek_points));
    return true;
}

bool record_find(const struct renderer *renderer, struct store *store, struct buffer *blocks)
{
    bool found = false;
    for (enum record_name name = RECORD_OF_PART; !found && name <= RECORD_OF_SELECTION; name++) {
        struct cache_entry *entry =
            pin_record(renderer->table->cache, store, record_key(renderer, name));
        found = entry && record_read(renderer, buffer_span(cache_data(entry)), blocks);
        cache_release(&entry, CACHE_KEEP);
    }
    return found;
}

void record_drop(const struct renderer *renderer, struct store *store)
{
    for (enum record_name name = RECORD_OF_PART; name <= RECORD_OF_SELECTION; name++) {
        struct cache_key key = {&cached_record, .owner = record_key(renderer, name)};
        store_remove(store, key.owner);
        struct cache_entry *entry = cache_find(renderer->table->cache, key);
        if (entry)
            cache_forget(entry);
        cache_release(&entry, CACHE_SPENT);
    }
}
