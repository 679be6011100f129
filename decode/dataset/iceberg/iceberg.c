#include "dataset/iceberg/iceberg.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/iceberg/current.h"
#include "dataset/iceberg/location.h"
#include "dataset/iceberg/plan.h"
#include "dataset/lake/history.h"
#include "dataset/recognize.h"

/* What is to be shown. */
struct choice {
    struct metadata metadata;
    const json_t *snapshot; /* NULL if the table has none yet */
    const json_t *schema;
};

static enum status fail_no_version(const struct lake_reader *reader, const char *version,
                                   struct error *error)
{
    return FAIL(error, ERR_NOT_FOUND, "%s: there is no snapshot %s; see _versions/history.csv",
                reader->snapshot->files.folder, version);
}

/* `version` is a snapshot's id, or the name of a metadata file to take as the current one. */
static enum status choose(struct lake_reader *reader, const char *version, struct choice *choice,
                          struct error *error)
{
    int64_t id = NO_SNAPSHOT;
    bool names_file =
        version && recognize_metadata_name(version) && listing_has(reader->log, version);
    bool names_snapshot = version && !names_file;
    if (names_snapshot && !history_parse_version(version, &id))
        return fail_no_version(reader, version, error);
    TRY(names_file ? metadata_read(reader, version, &choice->metadata, error)
                   : current_metadata_read(reader, &choice->metadata, error));

    const json_t *root = choice->metadata.root;
    const char *path = choice->metadata.file->path;
    if (!names_snapshot)
        id = metadata_current_snapshot(root);
    choice->snapshot = metadata_find(root, "snapshots", "snapshot-id", id);
    if (!choice->snapshot && names_snapshot)
        return fail_no_version(reader, version, error);
    if (!choice->snapshot && id != NO_SNAPSHOT)
        return FAIL(error, ERR_CORRUPT, "%s: the current snapshot %" PRId64 " is not listed", path,
                    id);
    if (log_json_member(choice->snapshot, "key-id"))
        return FAIL(error, ERR_UNSUPPORTED, "%s: the snapshot is encrypted", path);

    int64_t schema_id = log_json_integer(root, "current-schema-id", 0);
    if (names_snapshot)
        schema_id = log_json_integer(choice->snapshot, "schema-id", schema_id);
    choice->schema = json_object_get(root, "schemas")
                         ? metadata_find(root, "schemas", "schema-id", schema_id)
                         : json_object_get(root, "schema");
    return choice->schema
               ? OK
               : FAIL(error, ERR_CORRUPT, "%s: schema %" PRId64 " is not listed", path, schema_id);
}

static enum status read_located(struct lake_reader *reader, const char *location,
                                const struct lake_file **file, struct error *error)
{
    TRY(waiter_check(error));
    TRY(location_find_file(reader, location, file, error));
    return lake_file_read_whole(*file, &reader->bytes, error);
}

/* Version 1 may list a snapshot's manifests in the metadata itself. */
static enum status list_inline_manifests(const struct choice *choice, struct manifests *manifests,
                                         struct error *error)
{
    const json_t *locations = json_object_get(choice->snapshot, "manifests");
    bool is_valid = json_is_array(locations);
    for (size_t i = 0; is_valid && i < json_array_size(locations); i++) {
        struct manifest manifest = {.location = json_string_value(json_array_get(locations, i)),
                                    .spec_id = MANIFEST_UNKNOWN,
                                    .live_count = MANIFEST_UNKNOWN};
        is_valid = manifest.location != NULL;
        buffer_append(&manifests->manifest_list, &manifest, sizeof manifest);
    }
    if (!is_valid)
        return FAIL(error, ERR_CORRUPT, "%s: the snapshot has no manifest list",
                    choice->metadata.file->path);
    return buffer_check(&manifests->manifest_list, error);
}

static enum status list_manifests(struct lake_reader *reader, const struct choice *choice,
                                  struct manifests *manifests, struct error *error)
{
    const char *location = log_json_text(choice->snapshot, "manifest-list");
    if (!location)
        return list_inline_manifests(choice, manifests, error);
    const struct lake_file *file;
    TRY(read_located(reader, location, &file, error));
    if (manifests_read_list(manifests, buffer_span(&reader->bytes), error) != OK)
        return error_prefix(error, "%s", file->path);

    /* A list that was cut after its header is valid Avro. */
    const char *total =
        log_json_text(json_object_get(choice->snapshot, "summary"), "total-data-files");
    if (manifests->manifest_list.size == 0 && total && strtoll(total, NULL, 10) > 0)
        return FAIL(error, ERR_CORRUPT, "%s: lists no manifest, but the snapshot has %s data files",
                    file->path, total);
    return OK;
}

static enum status read_manifests(struct lake_reader *reader, const struct choice *choice,
                                  struct manifests *manifests, struct error *error)
{
    TRY(list_manifests(reader, choice, manifests, error));
    const struct manifest *listed = (const struct manifest *)manifests->manifest_list.data;
    for (size_t i = 0; i < manifests->manifest_list.size / sizeof *listed; i++) {
        const struct lake_file *file;
        TRY(read_located(reader, listed[i].location, &file, error));
        if (manifests_read_entries(manifests, &listed[i], buffer_span(&reader->bytes), error) != OK)
            return error_prefix(error, "%s", file->path);
    }
    return plan_data_files(reader, manifests, error);
}

static const char *make_remark(const struct choice *choice, struct arena *arena)
{
    const char *which = choice->snapshot
                            ? arena_printf(arena, "snapshot %" PRId64,
                                           log_json_integer(choice->snapshot, "snapshot-id", 0))
                            : "no snapshot yet";
    if (!which)
        return NULL;
    return arena_printf(arena, "Iceberg table, %s, from %s%s", which,
                        (const char *)choice->metadata.file->name.data,
                        choice->metadata.is_guess
                            ? " (the newest file; only the table's catalog knows if it is current)"
                            : "");
}

static enum status fill_snapshot(struct lake_reader *reader, const struct choice *choice,
                                 struct error *error)
{
    struct snapshot *snapshot = reader->snapshot;
    snapshot->rules = (struct binding_rules){.by_id = true};
    snapshot->remark = make_remark(choice, &snapshot->arena);
    const char *location = log_json_text(choice->metadata.root, "location");
    snapshot->location = arena_string(&snapshot->arena, span_of(location ? location : ""));
    if (!snapshot->remark || !snapshot->location)
        return arena_error(&snapshot->arena, error);

    struct schemas schemas;
    struct manifests manifests = {.schemas = &schemas, .arena = &reader->scratch};
    enum status status = schemas_init(&schemas, choice->metadata.root, choice->schema,
                                      &snapshot->arena, &snapshot->schema, error);
    if (status != OK)
        error_prefix(error, "%s", choice->metadata.file->path);
    else if (choice->snapshot)
        status = read_manifests(reader, choice, &manifests, error);
    manifests_release(&manifests);
    schemas_release(&schemas);
    return status;
}

static enum status load(struct lake_reader *reader, const char *version, struct error *error)
{
    struct choice choice = {0};
    enum status status = choose(reader, version, &choice, error);
    if (status == OK)
        status = fill_snapshot(reader, &choice, error);
    json_decref(choice.metadata.root);
    return status;
}

static enum status history(struct lake_reader *reader, history_line_fn *visit, void *context,
                           struct error *error)
{
    struct metadata metadata = {0};
    enum status status = current_metadata_read(reader, &metadata, error);
    const json_t *snapshots = json_object_get(metadata.root, "snapshots");
    for (size_t i = 0; status == OK && i < json_array_size(snapshots); i++) {
        const json_t *snapshot = json_array_get(snapshots, i);
        struct history_line line = {
            .version = log_json_integer(snapshot, "snapshot-id", NO_SNAPSHOT),
            .millis = log_json_integer(snapshot, "timestamp-ms", HISTORY_NO_TIME),
            .operation =
                json_span(json_object_get(json_object_get(snapshot, "summary"), "operation")),
        };
        line.current = line.version == metadata_current_snapshot(metadata.root);
        status = visit(context, line, error);
    }
    json_decref(metadata.root);
    return status;
}

static bool is_history_source(const char *name)
{
    return recognize_metadata_name(name) || strcmp(name, ICEBERG_VERSION_HINT) == 0;
}

const struct lake_format iceberg_format = {ICEBERG_LOG_FOLDER, load, history, is_history_source};
