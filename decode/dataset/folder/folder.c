#include "dataset/folder/folder.h"

#include <stdlib.h>

#include "base/percent.h"
#include "base/search.h"
#include "dataset/common.h"
#include "dataset/folder/merge.h"
#include "dataset/folder/walk.h"
#include "table/file_table.h"

#define HIVE_NULL "__HIVE_DEFAULT_PARTITION__"
#define FLINK_NULL "__DEFAULT_PARTITION__"

struct folder_table {
    struct table table;
    struct folder_walk walk;
    struct error walk_failure; /* its status is OK if the walk got through */
    struct merge merge;
    bool has_file_remark;
    size_t footer_bytes; /* that the merge has brought into the cache */
};

static struct folder_table *folder_of(struct table *table)
{
    return CONTAINER_OF(table, struct folder_table, table);
}

/* Moves `*path` past its next key=value folder, and gives both halves still encoded. */
static bool next_partition(const char **path, const struct member *member, struct span *key,
                           struct span *value)
{
    while (**path) {
        const char *name = *path;
        const char *end = strchrnul(name, '/');
        if (!*end && !member->lake)
            break;
        *path = *end ? end + 1 : end;
        const char *equals = memchr(name, '=', (size_t)(end - name));
        if (equals && equals != name) {
            *key = (struct span){(const uint8_t *)name, (size_t)(equals - name)};
            *value = (struct span){(const uint8_t *)equals + 1, (size_t)(end - equals - 1)};
            return true;
        }
    }
    return false;
}

static enum status decode(struct span *text, struct arena *arena, struct error *error)
{
    uint8_t *decoded = arena_alloc(arena, text->size, 1);
    if (!decoded)
        return arena_error(arena, error);
    *text = (struct span){decoded, percent_decode(*text, decoded)};
    return OK;
}

/* The first file's remark stands for any others. */
static enum status add_remark(struct folder_table *folder, const struct member *member,
                              const char *remark, struct error *error)
{
    if (!remark || folder->has_file_remark)
        return OK;
    const char *earlier = folder->table.remark;
    remark = arena_printf(&folder->walk.arena, "%s%sIn %s: %s", earlier ? earlier : "",
                          earlier ? " " : "", member->name, remark);
    if (!remark)
        return arena_error(&folder->walk.arena, error);
    folder->table.remark = remark;
    folder->has_file_remark = true;
    return OK;
}

static enum status merge_member(struct folder_table *folder, const struct member *member,
                                struct arena *scratch, struct error *error)
{
    if (member->lake) {
        TRY(table_prepare(member->lake, error));
        return merge_add(&folder->merge, &member->lake->schema, scratch, error);
    }
    struct parquet_file *file;
    if (parquet_file_open(folder->table.cache, member->path, &member->facts, &file, error) != OK) {
        if (status_is_lasting(error->status))
            error_advise(error, "To leave the file out of _all/, start its name with _");
        return error->status;
    }
    enum status status = merge_add(&folder->merge, &file->footer.root, scratch, error);
    if (status == OK)
        status = add_remark(folder, member, file->footer.remark, error);
    /* Reading starts with the first files, so the later footers must not push theirs out. */
    folder->footer_bytes += cache_bytes(file->entry);
    if (folder->footer_bytes > budget_share(cache_budget(file->cache), SHARE_RETAINED))
        cache_forget(file->entry);
    parquet_file_close(&file);
    return status == OK ? OK : error_prefix(error, "%s", member->path);
}

typedef enum status partition_key_fn(struct merge *merge, struct span name, struct error *error);

static enum status visit_keys(struct merge *merge, const struct member *member,
                              partition_key_fn *visit, struct arena *scratch, struct error *error)
{
    struct span key;
    struct span value;
    for (const char *path = member->name; next_partition(&path, member, &key, &value);) {
        TRY(decode(&key, scratch, error));
        TRY(visit(merge, key, error));
    }
    return OK;
}

static enum status merge_schemas(struct folder_table *folder, struct arena *scratch,
                                 struct error *error)
{
    struct member *members = walk_members(&folder->walk);
    folder->table.part_count = folder->footer_bytes = 0;
    for (size_t i = 0; i < walk_member_count(&folder->walk); i++) {
        TRY(waiter_check(error));
        arena_reset(scratch);
        TRY(merge_member(folder, &members[i], scratch, error));
        TRY(visit_keys(&folder->merge, &members[i], merge_note_partition, scratch, error));
        members[i].first_part = folder->table.part_count;
        folder->table.part_count += members[i].lake ? members[i].lake->part_count : 1;
    }
    return OK;
}

static enum status build_schema(struct folder_table *folder, struct arena *scratch,
                                struct error *error)
{
    do
        TRY(merge_schemas(folder, scratch, error));
    while (merge_restart(&folder->merge));
    for (size_t i = 0; i < walk_member_count(&folder->walk); i++) {
        arena_reset(scratch);
        TRY(visit_keys(&folder->merge, &walk_members(&folder->walk)[i], merge_add_partition,
                       scratch, error));
    }
    return merge_finish(&folder->merge, &folder->table.schema, error);
}

static enum status prepare(struct table *table, struct error *error)
{
    struct folder_table *folder = folder_of(table);
    if (folder->walk_failure.status != OK) {
        *error = folder->walk_failure;
        return error->status;
    }
    struct arena scratch = {0};
    enum status status = build_schema(folder, &scratch, error);
    arena_release(&scratch);
    if (status == OK)
        table->memory += folder->merge.arena.reserved;
    else
        merge_release(&folder->merge);
    return status;
}

/* The last member that starts at or before the part: empty lakes start where the next does. */
static const struct member *member_of_part(const struct folder_walk *walk, size_t part)
{
    const struct member *members = walk_members(walk);
    size_t count = walk_member_count(walk);
    return members + count_below_strided(&members->first_part, sizeof *members, count, part + 1) -
           1;
}

/* A folder's value fills a column that the file lacks; of two such folders the inner one counts. */
static enum status fill_partitions(const struct folder_table *folder, const struct member *member,
                                   struct field *fields, struct arena *arena, struct error *error)
{
    struct span key;
    struct span value;
    for (const char *path = member->name; next_partition(&path, member, &key, &value);) {
        TRY(decode(&key, arena, error));
        TRY(decode(&value, arena, error));
        struct field *field = &fields[merge_find(&folder->merge, key)];
        bool lacking =
            field->origin == ORIGIN_CONSTANT &&
            (!field->constant || field_is_annotated(field, TYPE_OF_PARTITION.annotation));
        if (!lacking || field->shape != SHAPE_LEAF)
            continue;
        bool is_null = span_is(value, HIVE_NULL) || span_is(value, FLINK_NULL);
        field->type = TYPE_OF_PARTITION;
        field->constant = is_null ? NULL : constant_of_bytes(value, arena);
        if (!is_null && !field->constant)
            return arena_error(arena, error);
    }
    return OK;
}

static const struct span *file_constant(const struct member *member, struct part *part)
{
    const char *name = member->name;
    if (member->lake) {
        struct span inner = provenance_file(&part->root);
        name = arena_printf(&part->arena, "%s/%.*s", name, (int)inner.size, inner.data);
    }
    return name ? constant_of_bytes(span_of(name), &part->arena) : NULL;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct folder_table *folder = folder_of(table);
    const struct member *member = member_of_part(&folder->walk, index);
    TRY(member->lake ? table_open_part(member->lake, index - member->first_part, part, error)
                     : part_open_file(part, table->cache, member->path, &member->facts, error));

    struct field *fields;
    TRY(merge_arrange(&folder->merge, &part->root, &part->arena, &fields, error));
    TRY(fill_partitions(folder, member, fields, &part->arena, error));
    const struct span *file = file_constant(member, part);
    if (!file)
        return arena_error(&part->arena, error);
    provenance_fill(fields + table->schema.child_count - PROVENANCE_FIELDS, file);
    part->root.children = fields;
    part->root.child_count = table->schema.child_count;
    return OK;
}

static enum status visit_sources(struct table *table, table_source_fn *visit, void *context,
                                 struct error *error)
{
    return walk_visit_sources(&folder_of(table)->walk, visit, context, error);
}

static void destroy(struct table *table)
{
    struct folder_table *folder = folder_of(table);
    merge_release(&folder->merge);
    walk_release(&folder->walk);
    free(folder);
}

static const struct table_ops folder_ops = {prepare, open_part, visit_sources, destroy};

enum status folder_open(struct cache *cache, struct dataset_address address, struct table **table,
                        struct error *error)
{
    struct folder_table *folder = calloc(1, sizeof *folder);
    if (!folder)
        return error_memory(error);
    struct folder_walk *walk = &folder->walk;
    enum status status = walk_folder(walk, cache, address, error);
    const char *remark = NULL;
    if (status == OK)
        status = left_out_describe(&walk->left_out, &walk->arena, &remark, error);
    if (status != OK && !status_breaks_table(status)) {
        destroy(&folder->table);
        return status;
    }
    struct digest id = walk_id(walk);
    digest_add_text(&id, remark ? remark : "");
    if (status != OK) {
        folder->walk_failure = *error;
        digest_add_text(&id, error->text);
    }
    table_init(&folder->table, &folder_ops, cache, id, NULL);
    folder->table.remark = remark;
    folder->table.memory = sizeof *folder + walk->arena.reserved + walk->member_list.capacity +
                           walk->source_list.capacity;
    *table = &folder->table;
    return OK;
}
