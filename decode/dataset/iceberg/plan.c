#include "dataset/iceberg/plan.h"

#include <inttypes.h>

#include "dataset/iceberg/delete_group.h"
#include "dataset/iceberg/location.h"
#include "dataset/lake/deletion_vector.h"

/* The deletes that name one data file, one partition, or the whole table. */
struct delete_scope {
    const struct delete_group *groups;
    const struct manifest_entry *vector;
};

struct planner {
    struct lake_reader *reader;
    struct schemas *schemas;
    struct digest_map scopes;
    struct digest_map groups;
};

static const struct digest whole_table = {0};

static struct digest scope_key(const struct planner *planner, const struct manifest_entry *entry)
{
    if (entry->kind == ENTRY_EQUALITY_DELETES && entry->is_unpartitioned)
        return whole_table;
    return entry->referenced_file.data
               ? location_identify(planner->reader->snapshot,
                                   (const char *)entry->referenced_file.data)
               : entry->partition_id;
}

static enum status choose_keys(struct planner *planner, const struct manifest_entry *entry,
                               struct delete_group *group, struct error *error)
{
    struct arena *arena = &planner->reader->snapshot->arena;
    const struct column **keys =
        ARENA_ARRAY(arena, const struct column *, entry->equality_id_count);
    if (!keys)
        return arena_error(arena, error);
    for (size_t i = 0; i < entry->equality_id_count; i++) {
        const struct column *column;
        TRY(schemas_find(planner->schemas, entry->equality_ids[i], &column, error));
        if (!column)
            return FAIL(error, ERR_CORRUPT,
                        "%s: equality id %" PRId64 " is not a plain column of any schema",
                        entry->location, entry->equality_ids[i]);
        TRY(column_isolate(column, arena, &keys[i], error));
        digest_add_text(&group->deletes.id, column->type_name);
    }
    group->keys = keys;
    group->key_count = entry->equality_id_count;
    digest_add_digest(&group->deletes.id, planner->schemas->mapping_id);
    return OK;
}

static enum status find_group(struct planner *planner, const struct manifest_entry *entry,
                              struct delete_scope *scope, struct delete_group **found,
                              struct error *error)
{
    struct digest key = scope_key(planner, entry);
    digest_add(&key, entry->equality_ids, entry->equality_id_count * sizeof *entry->equality_ids);
    const void **slot = digest_map_insert_pointer(&planner->groups, key, &planner->reader->scratch);
    if (!slot)
        return arena_error(&planner->reader->scratch, error);
    *found = (struct delete_group *)*slot;
    if (*found)
        return OK;

    struct arena *arena = &planner->reader->snapshot->arena;
    struct delete_group *group = ARENA_ARRAY(arena, struct delete_group, 1);
    if (!group)
        return arena_error(arena, error);
    bool by_equality = entry->kind == ENTRY_EQUALITY_DELETES;
    *group = (struct delete_group){
        .deletes = {key, by_equality ? equality_deletes_collect : position_deletes_collect},
        .next = scope->groups,
    };
    digest_add_text(&group->deletes.id, planner->reader->snapshot->location);
    *slot = scope->groups = *found = group;
    return by_equality ? choose_keys(planner, entry, group, error) : OK;
}

static enum status add_delete_file(struct planner *planner, const struct manifest_entry *entry,
                                   struct delete_scope *scope, struct error *error)
{
    struct arena *arena = &planner->reader->snapshot->arena;
    struct delete_group *group = NULL;
    TRY(find_group(planner, entry, scope, &group, error));
    struct delete_file *file = ARENA_ARRAY(arena, struct delete_file, 1);
    if (!file)
        return arena_error(arena, error);
    *file = (struct delete_file){.sequence = entry->sequence, .next = group->files};
    TRY(location_find_file(planner->reader, entry->location, &file->file, error));
    group->files = file;
    group->newest = MAX(group->newest, entry->sequence);
    digest_add_digest(&group->deletes.id, file_version(file->file->path, &file->file->facts));
    digest_add_number(&group->deletes.id, (uint64_t)entry->sequence);
    return OK;
}

static enum status add_deletes(struct planner *planner, const struct manifest_entry *entry,
                               struct error *error)
{
    struct arena *arena = &planner->reader->scratch;
    const void **slot =
        digest_map_insert_pointer(&planner->scopes, scope_key(planner, entry), arena);
    if (slot && !*slot)
        *slot = ARENA_ZEROED(arena, struct delete_scope, 1);
    if (!slot || !*slot)
        return arena_error(arena, error);
    struct delete_scope *scope = (struct delete_scope *)*slot;
    if (entry->kind != ENTRY_DELETION_VECTOR)
        return add_delete_file(planner, entry, scope, error);
    if (scope->vector)
        return FAIL(error, ERR_CORRUPT, "%s: %.*s has two deletion vectors",
                    planner->reader->snapshot->files.folder, SPAN_PRINT(entry->referenced_file));
    scope->vector = entry;
    return OK;
}

static struct delete_scope find_scope(const struct planner *planner, struct digest key)
{
    const struct delete_scope *scope = digest_map_find_pointer(&planner->scopes, key);
    return scope ? *scope : (struct delete_scope){0};
}

static enum status attach_vector(struct planner *planner, const struct manifest_entry *entry,
                                 struct data_file *file, struct error *error)
{
    struct deletion_vector vector = {.frame = entry->vector_range,
                                     .cardinality = entry->record_count};
    TRY(location_find_file(planner->reader, entry->location, &vector.file, error));
    return deletion_vector_attach(vector, file, &planner->reader->snapshot->arena, error);
}

/* Equality deletes spare the rows of their own commit. A vector includes all position deletes. */
static bool group_applies(const struct delete_group *group, const struct data_file *file,
                          bool has_vector)
{
    return group->key_count ? group->newest > file->sequence
                            : group->newest >= file->sequence && !has_vector;
}

static enum status add_data_file(struct planner *planner, const struct manifest_entry *entry,
                                 struct error *error)
{
    struct snapshot *snapshot = planner->reader->snapshot;
    struct data_file file = {.partition = entry->partition,
                             .sequence = entry->sequence,
                             .location = location_identify(snapshot, entry->location)};
    TRY(location_find_file(planner->reader, entry->location, &file.file, error));
    /* Such a file has another owner, who may have rewritten it. */
    if (!path_below(snapshot->files.folder, file.file->path) && entry->file_size >= 0 &&
        (uint64_t)entry->file_size != file.file->facts.size)
        return FAIL(error, ERR_CORRUPT,
                    "%s: has %" PRIu64 " bytes, but the table recorded %" PRId64, file.file->path,
                    file.file->facts.size, entry->file_size);

    const struct delete_scope scopes[] = {find_scope(planner, file.location),
                                          find_scope(planner, entry->partition_id),
                                          find_scope(planner, whole_table)};
    bool has_vector = scopes[0].vector && scopes[0].vector->sequence >= file.sequence;
    if (has_vector)
        TRY(attach_vector(planner, scopes[0].vector, &file, error));
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        for (const struct delete_group *group = scopes[i].groups; group; group = group->next) {
            if (group_applies(group, &file, has_vector))
                TRY(data_file_add_deletes(&file, &group->deletes, &snapshot->arena, error));
        }
    }
    return snapshot_add_file(snapshot, &file, error);
}

enum status plan_data_files(struct lake_reader *reader, const struct manifests *manifests,
                            struct error *error)
{
    const struct manifest_entry *entries =
        (const struct manifest_entry *)manifests->entry_list.data;
    size_t count = manifests->entry_list.size / sizeof *entries;
    struct planner planner = {.reader = reader, .schemas = manifests->schemas};
    reader->snapshot->kept = ARENA_ZEROED(&reader->snapshot->arena, struct kept_entries, 1);
    if (!reader->snapshot->kept)
        return arena_error(&reader->snapshot->arena, error);
    for (size_t i = 0; i < count; i++) {
        TRY(waiter_check(error));
        if (entries[i].kind != ENTRY_DATA)
            TRY(add_deletes(&planner, &entries[i], error));
    }
    for (size_t i = 0; i < count; i++) {
        TRY(waiter_check(error));
        if (entries[i].kind == ENTRY_DATA)
            TRY(add_data_file(&planner, &entries[i], error));
    }
    return OK;
}
