/* The index maps a data file's location to the last of its runs, numbered from 1. */
#include <limits.h>
#include <stdio.h>

#include "dataset/bounds.h"
#include "dataset/iceberg/delete_group.h"
#include "dataset/iceberg/location.h"

/* Rows that follow each other in a delete file and name one data file. */
struct position_run {
    int64_t sequence;
    uint32_t first; /* in the index's positions */
    uint32_t count;
    uint64_t previous; /* the data file's run before this one, or 0 */
};

struct loader {
    struct delete_index *index;
    const struct snapshot *snapshot;
    int64_t sequence;
    const struct field *location;
    const struct field *position;
};

static size_t run_count(const struct delete_index *index)
{
    return index->runs.size / sizeof(struct position_run);
}

static enum status add_run(const struct loader *loader, struct span location, size_t count,
                           struct error *error)
{
    struct delete_index *index = loader->index;
    char text[2 * PATH_MAX]; /* a longer location names no file */
    snprintf(text, sizeof text, "%.*s", (int)MIN(location.size, sizeof text), location.data);
    struct digest key = location_identify(loader->snapshot, text);
    uint64_t *last = digest_map_insert(&index->map, key, 0, &index->arena);
    if (!last)
        return arena_error(&index->arena, error);
    size_t end = index->positions.size / sizeof(uint32_t);
    struct position_run run = {loader->sequence, (uint32_t)(end - count), (uint32_t)count, *last};
    buffer_append(&index->runs, &run, sizeof run);
    *last = run_count(index);
    TRY(buffer_check(&index->positions, error));
    return buffer_check(&index->runs, error);
}

static enum status add_batch(void *context, struct scan *scan, const struct batch *batch,
                             struct error *error)
{
    const struct loader *loader = context;
    struct vector locations;
    struct vector positions;
    TRY(scan_read(scan, loader->location, &locations, error));
    TRY(scan_read(scan, loader->position, &positions, error));
    struct span current = {0};
    size_t count = 0;
    for (size_t row = 0; row < batch->rows; row++, count++) {
        if (vector_is_null(&locations, row) || vector_is_null(&positions, row))
            return FAIL(error, ERR_CORRUPT, "a position delete holds a null");
        struct span location =
            ((const struct span *)locations.values)[vector_entry(&locations, row)];
        if (count && !span_equal(location, current)) {
            TRY(add_run(loader, current, count, error));
            count = 0;
        }
        current = location;
        uint64_t wide = load_u64(positions.values, vector_entry(&positions, row));
        uint32_t position = (uint32_t)MIN(wide, MAX_DELETED_POSITION);
        buffer_append(&loader->index->positions, &position, sizeof position);
    }
    return count ? add_run(loader, current, count, error) : OK;
}

static const struct field *find_leaf(const struct part *part, const char *name,
                                     enum physical_type physical)
{
    const struct field *field = field_child(&part->root, span_of(name));
    return field && field->shape == SHAPE_LEAF && field->type.physical == physical ? field : NULL;
}

static enum status add_file(struct delete_index *index, const struct snapshot *snapshot,
                            const struct delete_group *group, const struct delete_file *file,
                            struct part *part, struct error *error)
{
    (void)group;
    struct loader loader = {index, snapshot, file->sequence,
                            find_leaf(part, "file_path", PHYSICAL_BYTE_ARRAY),
                            find_leaf(part, "pos", PHYSICAL_INT64)};
    if (!loader.location || !loader.position)
        return FAIL(error, ERR_CORRUPT,
                    "%s: a position delete file needs the columns file_path and pos",
                    file->file->path);
    return scan_part(part, add_batch, &loader, error);
}

static enum status add_positions(const struct delete_index *index, const struct data_file *file,
                                 struct row_set *rows, struct error *error)
{
    const uint64_t *last = digest_map_find(&index->map, file->location);
    for (uint64_t number = last ? *last : 0; number;) {
        const struct position_run *run = (const struct position_run *)index->runs.data + number - 1;
        for (size_t i = 0; run->sequence >= file->sequence && i < run->count; i++) {
            uint32_t position = load_u32(index->positions.data, run->first + i);
            if (position < rows->file_rows)
                TRY(row_set_add(rows, position, error));
        }
        number = run->previous;
    }
    return OK;
}

enum status position_deletes_collect(const struct deletes *deletes, const struct snapshot *snapshot,
                                     const struct data_file *file, struct row_set *rows,
                                     struct error *error)
{
    const struct delete_group *group = CONTAINER_OF(deletes, const struct delete_group, deletes);
    struct cache_entry *index;
    TRY(delete_group_index(group, snapshot, add_file, &index, error));
    enum status status = add_positions(cache_data(index), file, rows, error);
    cache_release(&index, CACHE_KEEP);
    return status;
}
