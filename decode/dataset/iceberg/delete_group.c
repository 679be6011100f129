#include "dataset/iceberg/delete_group.h"

#include <stdlib.h>

#include "dataset/bounds.h"
#include "table/file_table.h"

struct index_request {
    const struct delete_group *group;
    const struct snapshot *snapshot;
    delete_index_fn *add_file;
    uint64_t rows;
    size_t bytes; /* of the index, if this request made it */
};

static void free_index(void *data)
{
    struct delete_index *index = data;
    arena_release(&index->arena);
    buffer_release(&index->positions);
    buffer_release(&index->runs);
    free(index);
}

static enum status index_file(struct index_request *request, const struct delete_file *file,
                              struct delete_index *index, struct error *error)
{
    struct part part = {0};
    enum status status = part_open_file(&part, request->snapshot->cache, file->file->path,
                                        &file->file->facts, error);
    request->rows += part.end_row;
    if (status == OK && request->rows > MAX_DELETE_ROWS)
        status = FAIL(error, ERR_LIMIT,
                      "%s: one partition's delete files have more than the limit of %d rows",
                      file->file->path, MAX_DELETE_ROWS);
    if (status == OK)
        status = request->add_file(index, request->snapshot, request->group, file, &part, error);
    part_release(&part);
    return status;
}

static enum status make_index(void *context, struct cache_value *value, struct error *error)
{
    struct index_request *request = context;
    struct delete_index *index = calloc(1, sizeof *index);
    if (!index)
        return error_memory(error);
    index->arena.limit = MAX_SNAPSHOT_BYTES;
    for (const struct delete_file *file = request->group->files; file; file = file->next) {
        enum status status = index_file(request, file, index, error);
        if (status != OK) {
            free_index(index);
            return status;
        }
    }
    request->bytes =
        sizeof *index + index->arena.reserved + index->positions.capacity + index->runs.capacity;
    *value = (struct cache_value){index, request->bytes};
    return OK;
}

static const struct cache_type cached_index = {make_index, free_index};

/* Otherwise it would be evicted, and all its files read again, for every data file. */
static void keep(struct kept_entries *kept, struct cache_entry *index)
{
    size_t slot = atomic_fetch_add(&kept->turn, 1) % COUNT_OF(kept->entries);
    struct cache_entry *oldest = atomic_exchange(&kept->entries[slot], cache_retain(index));
    cache_release(&oldest, CACHE_SPENT);
}

enum status delete_group_index(const struct delete_group *group, const struct snapshot *snapshot,
                               delete_index_fn *add_file, struct cache_entry **index,
                               struct error *error)
{
    struct index_request request = {.group = group, .snapshot = snapshot, .add_file = add_file};
    struct cache_key key = {&cached_index, .owner = group->deletes.id};
    TRY(cache_get(snapshot->cache, key, &request, index, error));
    if (request.bytes > budget_share(cache_budget(snapshot->cache), SHARE_SMALL_TABLE))
        keep(snapshot->kept, *index);
    return OK;
}
