#include "dataset/delta/replay.h"

#include <inttypes.h>

#include "base/percent.h"
#include "dataset/lake/files.h"
#include "dataset/listing.h"

void replay_release(struct replay *replay)
{
    json_decref(replay->protocol);
    json_decref(replay->metadata);
    json_decref(replay->sidecars);
    buffer_release(&replay->file_list);
    *replay = (struct replay){0};
}

enum status delta_decode_path(const char *folder, const char *base, struct span uri,
                              struct arena *arena, const char **name, bool *is_outside,
                              struct error *error)
{
    if (uri.size == 0)
        return FAIL(error, ERR_CORRUPT, "an action has no path");
    char *text = arena_string(arena, uri);
    if (!text)
        return arena_error(arena, error);
    struct location location = location_split(text);
    size_t start = (size_t)(location.path - text);
    uint8_t *path = (uint8_t *)text + start;
    size_t size = start + percent_decode((struct span){path, uri.size - start}, path);
    text[size] = '\0';
    if (strlen(text) != size)
        return FAIL(error, ERR_CORRUPT, "the path %s... holds a NUL", text);

    if (location.scheme.size || text[0] == '/') {
        const char *below = location_below(folder, location);
        *is_outside = !below;
        *name = below ? below : text;
        return OK;
    }
    while (strncmp(text, "./", 2) == 0)
        text += 2;
    *is_outside = false;
    *name = *base ? path_join(base, text, arena) : text;
    return *name ? OK : arena_error(arena, error);
}

static enum status key_of(struct replay *replay, struct span uri, struct digest *key,
                          struct error *error)
{
    const char *name;
    bool is_outside;
    TRY(delta_decode_path(replay->folder, "", uri, replay->arena, &name, &is_outside, error));
    *key = digest_key(is_outside, span_of(name));
    return OK;
}

/* What is absent stays absent. False if the arena fails. */
static bool keep(struct span *text, struct arena *arena)
{
    if (!text->data)
        return true;
    *text = arena_copy(arena, *text);
    return text->data != NULL;
}

static bool keep_action(struct file_action *action, struct arena *arena)
{
    struct key_value *values = ARENA_ARRAY(arena, struct key_value, action->partition_value_count);
    for (size_t i = 0; values && i < action->partition_value_count; i++) {
        values[i] = action->partition_values[i];
        if (!keep(&values[i].key, arena) || !keep(&values[i].value, arena))
            return false;
    }
    action->partition_values = values;
    return values && keep(&action->uri, arena) && keep(&action->vector.storage_type, arena) &&
           keep(&action->vector.path_or_inline, arena);
}

/* A path is live with one deletion vector at most, so a later add replaces an earlier one. */
enum status replay_add(struct replay *replay, struct file_action action, struct error *error)
{
    struct digest key;
    TRY(key_of(replay, action.uri, &key, error));
    if (!buffer_reserve(&replay->file_list, sizeof(struct added_file)))
        return error_memory(error);
    size_t count = replay->file_list.size / sizeof(struct added_file);
    const uint64_t *position =
        keep_action(&action, replay->arena)
            ? digest_map_insert(&replay->positions, key, count, replay->arena)
            : NULL;
    if (!position)
        return arena_error(replay->arena, error);
    if (*position == count)
        replay->file_list.size += sizeof(struct added_file);
    ((struct added_file *)replay->file_list.data)[*position] =
        (struct added_file){.action = action, .commit = replay->commits};
    return OK;
}

static bool same_vector(const struct vector_descriptor *a, const struct vector_descriptor *b)
{
    return span_equal(a->storage_type, b->storage_type) &&
           span_equal(a->path_or_inline, b->path_or_inline) && a->offset == b->offset;
}

/* The actions of a commit have no order, so none removes what the same commit adds. */
static enum status replay_remove(struct replay *replay, struct file_action action,
                                 struct error *error)
{
    struct digest key;
    TRY(key_of(replay, action.uri, &key, error));
    const uint64_t *position = digest_map_find(&replay->positions, key);
    if (!position)
        return OK;
    struct added_file *file = (struct added_file *)replay->file_list.data + *position;
    if (file->commit != replay->commits && same_vector(&file->action.vector, &action.vector))
        file->removed = true;
    return OK;
}

static enum status parse_file_action(const json_t *json, struct file_action *action,
                                     struct error *error)
{
    const json_t *vector = log_json_member(json, "deletionVector");
    *action = (struct file_action){
        .uri = json_span(json_object_get(json, "path")),
        .size = log_json_integer(json, "size", -1),
        .vector =
            {
                .storage_type = json_span(json_object_get(vector, "storageType")),
                .path_or_inline = json_span(json_object_get(vector, "pathOrInlineDv")),
                .offset = log_json_integer(vector, "offset", -1),
                .size = log_json_integer(vector, "sizeInBytes", -1),
                .cardinality = log_json_integer(vector, "cardinality", -1),
            },
    };
    if (vector && !action->vector.storage_type.data)
        return FAIL(error, ERR_CORRUPT, "a deletion vector has no storageType");
    return OK;
}

static enum status parse_partition_values(json_t *object, struct arena *arena,
                                          struct file_action *action, struct error *error)
{
    struct key_value *values = ARENA_ARRAY(arena, struct key_value, json_object_size(object));
    if (!values)
        return arena_error(arena, error);
    action->partition_values = values;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (!json_is_string(value) && !json_is_null(value))
            return FAIL(error, ERR_CORRUPT, "the partition value of %s is not a string", key);
        values[action->partition_value_count++] =
            (struct key_value){span_of(key), json_span(value)};
    }
    return OK;
}

static void replace(json_t **kept, json_t *action)
{
    json_decref(*kept);
    *kept = json_incref(action);
}

/*
 * delta-rs writes no .crc files, but begins a commit with the number of its actions on files.
 * Spark's counts have other keys, and often exceed what it commits.
 */
static int64_t count_announced_files(const json_t *commit_info)
{
    static const char *const keys[] = {"num_added_files", "num_removed_files",
                                       "num_target_files_added", "num_target_files_removed"};
    const json_t *metrics = json_object_get(commit_info, "operationMetrics");
    int64_t count = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        count += (uint32_t)log_json_integer(metrics, keys[i], 0);
    return count;
}

enum status replay_action(struct replay *replay, const char *kind, json_t *action,
                          struct error *error)
{
    struct file_action file;
    if (json_is_null(action))
        return OK;
    replay->files_due -=
        strcmp(kind, "add") == 0 || strcmp(kind, "remove") == 0 || strcmp(kind, "cdc") == 0;
    if (strcmp(kind, "add") == 0) {
        TRY(parse_file_action(action, &file, error));
        TRY(parse_partition_values(json_object_get(action, "partitionValues"), replay->arena, &file,
                                   error));
        return replay_add(replay, file, error);
    }
    if (strcmp(kind, "remove") == 0) {
        TRY(parse_file_action(action, &file, error));
        return replay_remove(replay, file, error);
    }
    if (strcmp(kind, "commitInfo") == 0) {
        replay->files_due += count_announced_files(action);
    } else if (strcmp(kind, "protocol") == 0) {
        replace(&replay->protocol, action);
    } else if (strcmp(kind, "metaData") == 0) {
        replace(&replay->metadata, action);
    } else if (strcmp(kind, "sidecar") == 0) {
        if (!replay->sidecars)
            replay->sidecars = json_array();
        if (json_array_append(replay->sidecars, action) != 0)
            return error_memory(error);
    }
    return OK;
}

static enum status replay_line(struct replay *replay, json_t *line, struct error *error)
{
    if (!json_is_object(line))
        return FAIL(error, ERR_CORRUPT, "not a JSON object");
    for (void *at = json_object_iter(line); at; at = json_object_iter_next(line, at))
        TRY(replay_action(replay, json_object_iter_key(at), json_object_iter_value(at), error));
    return OK;
}

enum status replay_commit(struct replay *replay, struct span text, struct error *error)
{
    replay->commits++;
    replay->files_due = 0;
    struct cursor cursor = cursor_over(text);
    for (size_t number = 1;; number++) {
        json_t *line;
        enum status status = log_json_next(&cursor, &line, error);
        if (status == OK && !line && replay->files_due > 0)
            return FAIL(error, ERR_CORRUPT,
                        "is cut short: it lacks %" PRId64
                        " of the files that its commitInfo counts",
                        replay->files_due);
        if (status == OK && !line)
            return number > 1 ? OK : FAIL(error, ERR_CORRUPT, "the file is empty");
        if (status == OK)
            status = replay_line(replay, line, error);
        json_decref(line);
        if (status != OK)
            return error_prefix(error, "action %zu", number);
    }
}

enum status replay_check_totals(const struct replay *replay, const json_t *checksum,
                                struct error *error)
{
    uint64_t count = 0;
    uint64_t bytes = 0;
    uint64_t deleted_rows = 0;
    bool has_sizes = true;
    const struct added_file *files = (const struct added_file *)replay->file_list.data;
    for (size_t i = 0; i < replay->file_list.size / sizeof *files; i++) {
        if (files[i].removed)
            continue;
        count++;
        bytes += (uint64_t)files[i].action.size;
        has_sizes &= files[i].action.size >= 0;
        deleted_rows += (uint64_t)MAX(files[i].action.vector.cardinality, 0);
    }
    const struct {
        const char *key;
        uint64_t found;
        bool is_known;
    } totals[] = {{"numFiles", count, true},
                  {"tableSizeBytes", bytes, has_sizes},
                  {"numDeletedRecordsOpt", deleted_rows, true}};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        int64_t expected = log_json_integer(checksum, totals[i].key, -1);
        if (totals[i].is_known && expected >= 0 && (uint64_t)expected != totals[i].found)
            return FAIL(error, ERR_CORRUPT,
                        "%s is %" PRId64 ", but the log gives %" PRIu64
                        "; a commit may be cut short",
                        totals[i].key, expected, totals[i].found);
    }
    return OK;
}
