#include "dataset/delta/checkpoint.h"

#include "table/file_table.h"
#include "table/scan.h"
#include "value/json.h"

/* These are few, so they go by way of JSON to the code that reads commits. */
static const char *const rare_actions[] = {"protocol", "metaData", "sidecar"};

/* The rest of an `add`, its statistics above all, is never decoded. */
static const char *const add_members[] = {"path", "size", "partitionValues", "deletionVector"};

struct checkpoint {
    struct replay *replay;
    const struct field *root;
    struct field add;
    struct field members[COUNT_OF(add_members)];
};

/* One value of a vector. `vector` is NULL if the value is null or absent. */
struct datum {
    const struct vector *vector;
    size_t entry;
};

static struct datum datum_at(const struct vector *vector, size_t row)
{
    return vector_is_null(vector, row) ? (struct datum){0}
                                       : (struct datum){vector, vector_entry(vector, row)};
}

static struct datum datum_member(struct datum datum, const char *name)
{
    if (!datum.vector || datum.vector->field->shape != SHAPE_STRUCT)
        return (struct datum){0};
    const struct field *member = field_child(datum.vector->field, span_of(name));
    if (!member)
        return (struct datum){0};
    return datum_at(&datum.vector->children[member - datum.vector->field->children], datum.entry);
}

static bool datum_is(struct datum datum, enum physical_type physical)
{
    return datum.vector && datum.vector->field->shape == SHAPE_LEAF &&
           datum.vector->field->type.physical == physical;
}

static struct span datum_text(struct datum datum)
{
    if (!datum_is(datum, PHYSICAL_BYTE_ARRAY))
        return (struct span){0};
    return ((const struct span *)datum.vector->values)[datum.entry];
}

static int64_t datum_integer(struct datum datum)
{
    if (datum_is(datum, PHYSICAL_INT32))
        return load_i32(datum.vector->values, datum.entry);
    return datum_is(datum, PHYSICAL_INT64) ? load_i64(datum.vector->values, datum.entry) : -1;
}

static enum status read_partition_values(struct datum map, struct arena *arena,
                                         struct file_action *action, struct error *error)
{
    if (!map.vector)
        return OK;
    if (map.vector->field->shape != SHAPE_MAP)
        return FAIL(error, ERR_CORRUPT, "add.partitionValues is not a map");
    size_t first = map.vector->offsets[map.entry];
    size_t count = map.vector->offsets[map.entry + 1] - first;
    struct key_value *values = ARENA_ARRAY(arena, struct key_value, count);
    if (!values)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++)
        values[i] = (struct key_value){datum_text(datum_at(&map.vector->children[0], first + i)),
                                       datum_text(datum_at(&map.vector->children[1], first + i))};
    action->partition_values = values;
    action->partition_value_count = count;
    return OK;
}

static enum status apply_add(struct replay *replay, struct datum add, struct arena *arena,
                             struct error *error)
{
    struct datum vector = datum_member(add, "deletionVector");
    struct file_action action = {
        .uri = datum_text(datum_member(add, "path")),
        .size = datum_integer(datum_member(add, "size")),
        .vector =
            {
                .storage_type = datum_text(datum_member(vector, "storageType")),
                .path_or_inline = datum_text(datum_member(vector, "pathOrInlineDv")),
                .offset = datum_integer(datum_member(vector, "offset")),
                .size = datum_integer(datum_member(vector, "sizeInBytes")),
                .cardinality = datum_integer(datum_member(vector, "cardinality")),
            },
    };
    /* A struct of empty members says "no vector" as well as a null one. */
    if (action.vector.storage_type.size == 0 && action.vector.path_or_inline.size == 0)
        action.vector = (struct vector_descriptor){.offset = -1};
    else if (!action.vector.storage_type.data)
        return FAIL(error, ERR_CORRUPT, "a deletion vector has no storageType");
    TRY(read_partition_values(datum_member(add, "partitionValues"), arena, &action, error));
    return replay_add(replay, action, error);
}

static enum status apply_as_json(struct replay *replay, const char *kind,
                                 const struct vector *actions, struct arena *arena,
                                 struct error *error)
{
    struct vector present;
    TRY(vector_compact(actions, arena, &present, error));
    if (present.entries == 0)
        return OK;
    struct span *texts = ARENA_ARRAY(arena, struct span, present.entries);
    if (!texts)
        return arena_error(arena, error);
    TRY(json_write(&present, &(struct scalar_options){0}, arena, texts, error));
    for (size_t i = 0; i < present.entries; i++) {
        json_t *action;
        TRY(log_json_parse(texts[i], &action, error));
        enum status status = replay_action(replay, kind, action, error);
        json_decref(action);
        TRY(status);
    }
    return OK;
}

/* Applying an action twice does no harm, so a batch may be retried. */
static enum status apply_batch(void *context, struct scan *scan, const struct batch *batch,
                               struct error *error)
{
    const struct checkpoint *checkpoint = context;
    struct vector actions;
    for (size_t i = 0; i < COUNT_OF(rare_actions); i++) {
        const struct field *field = field_child(checkpoint->root, span_of(rare_actions[i]));
        if (!field)
            continue;
        TRY(scan_read(scan, field, &actions, error));
        TRY(apply_as_json(checkpoint->replay, rare_actions[i], &actions, scan_arena(scan), error));
    }
    if (checkpoint->add.child_count == 0)
        return OK;
    TRY(scan_read(scan, &checkpoint->add, &actions, error));
    for (size_t row = 0; row < batch->rows; row++) {
        if (!vector_is_null(&actions, row))
            TRY(apply_add(checkpoint->replay, datum_at(&actions, row), scan_arena(scan), error));
    }
    return OK;
}

static enum status choose_members(struct checkpoint *checkpoint, const char *path,
                                  struct error *error)
{
    const struct field *add = field_child(checkpoint->root, SPAN_LITERAL("add"));
    if (!add)
        return OK;
    if (add->shape != SHAPE_STRUCT || !field_child(add, SPAN_LITERAL("path")))
        return FAIL(error, ERR_CORRUPT, "%s: the column add has no path", path);
    checkpoint->add = *add;
    checkpoint->add.children = checkpoint->members;
    checkpoint->add.child_count = 0;
    for (size_t i = 0; i < COUNT_OF(add_members); i++) {
        const struct field *member = field_child(add, span_of(add_members[i]));
        if (member)
            checkpoint->members[checkpoint->add.child_count++] = *member;
    }
    return OK;
}

enum status checkpoint_replay(struct lake_reader *reader, const struct lake_file *file,
                              struct replay *replay, struct error *error)
{
    struct part part = {0};
    struct checkpoint checkpoint = {.replay = replay, .root = &part.root};
    enum status status =
        part_open_file(&part, reader->snapshot->cache, file->path, &file->facts, error);
    if (status == OK)
        status = choose_members(&checkpoint, file->path, error);
    if (status == OK)
        status = scan_part(&part, apply_batch, &checkpoint, error);
    part_release(&part);
    return status;
}
