/*
 * The index maps a key to the highest sequence number that deletes it. A key is the digest of its
 * values' text, which is the same however a file stores them, and before and after a promotion.
 */
#include "dataset/iceberg/delete_group.h"
#include "table/file_table.h"
#include "value/scalar.h"

#define PREFETCH_ROWS 16

struct matcher {
    struct field *keys;
    size_t key_count;
    int64_t sequence;           /* of the file that is being scanned */
    struct delete_index *index; /* only read for a data file */
    struct row_set *rows;
};

static enum status bind_key(const struct column *column, struct partition partition,
                            struct part *part, struct field *key, struct error *error)
{
    struct field *fields;
    TRY(bind_columns(column, (struct binding_rules){.by_id = true}, &part->root, partition,
                     &part->arena, &fields, error));
    for (*key = fields[0]; key->shape == SHAPE_STRUCT;) {
        struct field parent = *key;
        TRY(field_member(&parent, 0, &part->arena, key, error));
    }
    return OK;
}

static enum status bind_keys(struct matcher *matcher, const struct delete_group *group,
                             struct partition partition, struct part *part, struct error *error)
{
    matcher->key_count = group->key_count;
    matcher->keys = ARENA_ARRAY(&part->arena, struct field, group->key_count);
    if (!matcher->keys)
        return arena_error(&part->arena, error);
    for (size_t i = 0; i < group->key_count; i++) {
        if (bind_key(group->keys[i], partition, part, &matcher->keys[i], error) != OK)
            return error_prefix(error, "%s", source_path(part->file->source));
    }
    return OK;
}

static enum status add_column_to_keys(struct scan *scan, const struct field *field,
                                      struct digest *keys, struct error *error)
{
    struct arena *arena = scan_arena(scan);
    struct vector stored;
    struct vector values;
    TRY(scan_read(scan, field, &stored, error));
    TRY(vector_compact(&stored, arena, &values, error));
    struct span *texts = ARENA_ARRAY(arena, struct span, values.entries);
    if (!texts)
        return arena_error(arena, error);
    TRY(scalar_write(&field->type, &(struct scalar_options){0}, values.values, values.entries,
                     arena, texts, error));
    for (size_t row = 0; row < values.rows; row++) {
        bool is_null = vector_is_null(&values, row);
        keys[row].low += is_null; /* so that null differs from the empty string */
        digest_add_span(&keys[row], is_null ? SPAN_LITERAL("") : texts[vector_entry(&values, row)]);
    }
    return OK;
}

static enum status read_keys(const struct matcher *matcher, struct scan *scan, size_t rows,
                             struct digest **keys, struct error *error)
{
    *keys = ARENA_ZEROED(scan_arena(scan), struct digest, rows);
    if (!*keys)
        return arena_error(scan_arena(scan), error);
    for (size_t i = 0; i < matcher->key_count; i++)
        TRY(add_column_to_keys(scan, &matcher->keys[i], *keys, error));
    return OK;
}

/* The map is all that the arena holds, so its old slots can go when it grows. */
static enum status make_room(struct delete_index *index, size_t rows, struct error *error)
{
    struct arena larger = {.limit = index->arena.limit};
    if (!digest_map_reserve(&index->map, rows, &larger))
        return arena_error(&larger, error);
    if (larger.reserved) {
        arena_release(&index->arena);
        index->arena = larger;
    }
    return OK;
}

static enum status index_batch(void *context, struct scan *scan, const struct batch *batch,
                               struct error *error)
{
    const struct matcher *matcher = context;
    struct delete_index *index = matcher->index;
    struct digest *keys;
    TRY(make_room(index, batch->rows, error));
    TRY(read_keys(matcher, scan, batch->rows, &keys, error));
    for (size_t row = 0; row < batch->rows; row++) {
        digest_map_prefetch(&index->map, keys[MIN(row + PREFETCH_ROWS, batch->rows - 1)]);
        uint64_t *newest = digest_map_insert(&index->map, keys[row], 0, &index->arena);
        if (!newest)
            return arena_error(&index->arena, error);
        *newest = MAX(*newest, (uint64_t)matcher->sequence);
    }
    return OK;
}

/* A key from bind_key() is a leaf, cast or taken out of its structs any number of times. */
static bool is_stored(const struct field *key)
{
    while (key->origin == ORIGIN_DERIVED || (key->origin == ORIGIN_FILE && key->child_count))
        key = key->origin == ORIGIN_DERIVED ? key->input : key->children;
    return key->origin == ORIGIN_FILE;
}

static enum status add_file(struct delete_index *index, const struct snapshot *snapshot,
                            const struct delete_group *group, const struct delete_file *file,
                            struct part *part, struct error *error)
{
    (void)snapshot;
    struct matcher matcher = {.sequence = file->sequence, .index = index};
    TRY(bind_keys(&matcher, group, (struct partition){0}, part, error));
    for (size_t i = 0; i < matcher.key_count; i++) {
        if (!is_stored(&matcher.keys[i]))
            return FAIL(error, ERR_CORRUPT, "%s: the equality delete file lacks the column %.*s",
                        file->file->path, SPAN_PRINT(matcher.keys[i].name));
    }
    return scan_part(part, index_batch, &matcher, error);
}

static enum status match_batch(void *context, struct scan *scan, const struct batch *batch,
                               struct error *error)
{
    const struct matcher *matcher = context;
    struct digest *keys;
    TRY(read_keys(matcher, scan, batch->rows, &keys, error));
    for (size_t row = 0; row < batch->rows; row++) {
        digest_map_prefetch(&matcher->index->map, keys[MIN(row + PREFETCH_ROWS, batch->rows - 1)]);
        const uint64_t *newest = digest_map_find(&matcher->index->map, keys[row]);
        if (newest && *newest > (uint64_t)matcher->sequence)
            TRY(row_set_add(matcher->rows, batch->first_row + row, error));
    }
    return OK;
}

enum status equality_deletes_collect(const struct deletes *deletes, const struct snapshot *snapshot,
                                     const struct data_file *file, struct row_set *rows,
                                     struct error *error)
{
    const struct delete_group *group = CONTAINER_OF(deletes, const struct delete_group, deletes);
    struct cache_entry *index;
    TRY(delete_group_index(group, snapshot, add_file, &index, error));
    struct matcher matcher = {.sequence = file->sequence, .index = cache_data(index), .rows = rows};
    struct part part = {0};
    enum status status =
        part_open_file(&part, snapshot->cache, file->file->path, &file->file->facts, error);
    if (status == OK)
        status = bind_keys(&matcher, group, file->partition, &part, error);
    if (status == OK)
        status = scan_part(&part, match_batch, &matcher, error);
    part_release(&part);
    cache_release(&index, CACHE_KEEP);
    return status;
}
