#include "dataset/delta/delta.h"

#include <inttypes.h>
#include <stdio.h>

#include "dataset/delta/checkpoint.h"
#include "dataset/delta/data_files.h"
#include "dataset/delta/log.h"
#include "dataset/lake/history.h"
#include "dataset/recognize.h"

#define LAST_CHECKPOINT "_last_checkpoint"
#define NANOS_PER_MILLI 1000000

struct commit_name {
    char text[sizeof DELTA_LOG_FOLDER "/00000000000000000000.json"];
};

static struct commit_name name_commit(int64_t version)
{
    struct commit_name name;
    snprintf(name.text, sizeof name.text, DELTA_LOG_FOLDER "/%020" PRId64 ".json", version);
    return name;
}

static enum status replay_json(struct lake_reader *reader, const char *name, struct replay *replay,
                               struct error *error)
{
    const struct lake_file *file;
    TRY(waiter_check(error));
    TRY(lake_files_read(&reader->snapshot->files, name, &file, &reader->bytes, error));
    if (replay_commit(replay, buffer_span(&reader->bytes), error) != OK)
        return error_prefix(error, "%s", file->path);
    return OK;
}

static enum status replay_checkpoint(struct lake_reader *reader, const struct log_file *parts,
                                     struct replay *replay, struct error *error)
{
    const struct lake_file *file;
    for (int64_t i = 0; i < parts->parts; i++) {
        const char *name = path_join(DELTA_LOG_FOLDER, parts[i].name, &reader->scratch);
        if (!name)
            return arena_error(&reader->scratch, error);
        if (name_ends_with(name, ".json")) {
            TRY(replay_json(reader, name, replay, error));
        } else {
            TRY(lake_files_find(&reader->snapshot->files, name, &file, error));
            TRY(checkpoint_replay(reader, file, replay, error));
        }
    }
    /* Counted first, so that a sidecar which names itself is not followed for ever. */
    size_t count = json_array_size(replay->sidecars);
    for (size_t i = 0; i < count; i++) {
        struct span uri = json_span(json_object_get(json_array_get(replay->sidecars, i), "path"));
        TRY(delta_find_file(reader, DELTA_LOG_FOLDER "/_sidecars", uri, &file, error));
        TRY(checkpoint_replay(reader, file, replay, error));
    }
    return OK;
}

/* Gives NULL for a file that is damaged or gone: writers need not keep these, nor finish them. */
static enum status read_optional(struct lake_reader *reader, const char *name, json_t **json,
                                 struct error *error)
{
    const struct lake_file *file;
    *json = NULL;
    enum status status =
        lake_files_read(&reader->snapshot->files, name, &file, &reader->bytes, error);
    if (status == OK)
        status = log_json_parse(buffer_span(&reader->bytes), json, error);
    return status_is_lasting(status) || status == ERR_CHANGED ? OK : status;
}

/* A commit that was cut at the end of a line is still valid JSON, but leaves other totals. */
static enum status check_totals(struct lake_reader *reader, const struct replay *replay,
                                int64_t version, struct error *error)
{
    const char *name =
        arena_printf(&reader->scratch, DELTA_LOG_FOLDER "/%020" PRId64 ".crc", version);
    json_t *checksum;
    if (!name)
        return arena_error(&reader->scratch, error);
    TRY(read_optional(reader, name, &checksum, error));
    enum status status = replay_check_totals(replay, checksum, error);
    json_decref(checksum);
    return status == OK ? OK : error_prefix(error, "%s/%s", replay->folder, name);
}

/* Commits are opened by name: a listing made while a writer works can miss one. */
static enum status replay_log(struct lake_reader *reader, const struct delta_log *log,
                              int64_t version, struct replay *replay, struct error *error)
{
    const struct log_file *checkpoint = delta_log_checkpoint(log, version);
    int64_t checked = delta_log_checksum(reader->log, version);
    for (int64_t next = checkpoint ? checkpoint->version : 0; next <= version; next++) {
        TRY(checkpoint && next == checkpoint->version
                ? replay_checkpoint(reader, checkpoint, replay, error)
                : replay_json(reader, name_commit(next).text, replay, error));
        if (next == checked)
            TRY(check_totals(reader, replay, next, error));
    }
    return OK;
}

/*
 * _last_checkpoint and the .crc files may lag. But one that is ahead of the log shows that the
 * newest commits were lost, unless they were made since the log was listed.
 */
static enum status check_nothing_newer(struct lake_reader *reader, int64_t newest,
                                       struct error *error)
{
    json_t *hint = NULL;
    if (listing_has(reader->log, LAST_CHECKPOINT))
        TRY(read_optional(reader, DELTA_LOG_FOLDER "/" LAST_CHECKPOINT, &hint, error));
    int64_t hinted = log_json_integer(hint, "version", 0);
    json_decref(hint);
    int64_t checked = delta_log_checksum(reader->log, INT64_MAX);
    const struct lake_file *file;
    if (MAX(hinted, checked) > newest &&
        lake_files_find(&reader->snapshot->files, name_commit(newest + 1).text, &file, error) != OK)
        return error_prefix(error, "%s names version %" PRId64,
                            hinted > newest ? LAST_CHECKPOINT : "a .crc file",
                            MAX(hinted, checked));
    return OK;
}

static enum status choose_version(struct lake_reader *reader, const struct delta_log *log,
                                  const char *name, int64_t *version, struct error *error)
{
    if (!name) {
        *version = MAX(log->newest, 0);
        return check_nothing_newer(reader, *version, error);
    }
    if (!history_parse_version(name, version) || *version < log->oldest || *version > log->newest)
        return FAIL(error, ERR_NOT_FOUND, "%s: there is no version %s; see _versions/history.csv",
                    reader->snapshot->files.folder, name);
    return OK;
}

static enum status fill_snapshot(struct lake_reader *reader, const struct replay *replay,
                                 int64_t version, struct error *error)
{
    struct snapshot *snapshot = reader->snapshot;
    struct delta_schema schema = {.root = &snapshot->schema};
    if (delta_schema_parse(replay->protocol, replay->metadata, &snapshot->arena, &schema, error) !=
        OK)
        return error_prefix(error, "%s: version %" PRId64, snapshot->files.folder, version);
    snapshot->rules = schema.rules;
    snapshot->remark =
        arena_printf(&snapshot->arena, "Delta Lake table, version %" PRId64, version);
    if (!snapshot->remark)
        return arena_error(&snapshot->arena, error);
    return delta_add_data_files(reader, replay, &schema, error);
}

static enum status load(struct lake_reader *reader, const char *name, struct error *error)
{
    struct delta_log log;
    int64_t version;
    TRY(delta_log_scan(reader->log, &reader->scratch, &log, error));
    TRY(choose_version(reader, &log, name, &version, error));

    struct replay replay = {.arena = &reader->scratch, .folder = reader->snapshot->files.folder};
    enum status status = replay_log(reader, &log, version, &replay, error);
    if (status == OK)
        status = fill_snapshot(reader, &replay, version, error);
    replay_release(&replay);
    return status;
}

/* Sets `*line` to the line of a commit that holds its commitInfo, or NULL. */
static enum status find_commit_info(struct span text, json_t **line, struct error *error)
{
    struct cursor cursor = cursor_over(text);
    for (;;) {
        TRY(log_json_next(&cursor, line, error));
        if (!*line || log_json_member(*line, "commitInfo"))
            return OK;
        json_decref(*line);
    }
}

static enum status visit_commit(struct lake_reader *reader, struct history_line entry,
                                history_line_fn *visit, void *context, struct error *error)
{
    const struct lake_file *file;
    json_t *line;
    TRY(waiter_check(error));
    TRY(lake_files_read(&reader->snapshot->files, name_commit(entry.version).text, &file,
                        &reader->bytes, error));
    if (find_commit_info(buffer_span(&reader->bytes), &line, error) != OK)
        return error_prefix(error, "%s", file->path);

    const json_t *info = json_object_get(line, "commitInfo");
    struct timespec modified = file->facts.modified;
    entry.millis = (int64_t)((uint64_t)modified.tv_sec * 1000) + modified.tv_nsec / NANOS_PER_MILLI;
    entry.millis = log_json_integer(info, "timestamp", entry.millis);
    entry.millis = log_json_integer(info, "inCommitTimestamp", entry.millis);
    entry.operation = json_span(json_object_get(info, "operation"));
    enum status status = visit(context, entry, error);
    json_decref(line);
    return status;
}

static enum status history(struct lake_reader *reader, history_line_fn *visit, void *context,
                           struct error *error)
{
    struct delta_log log;
    TRY(delta_log_scan(reader->log, &reader->scratch, &log, error));
    for (size_t i = 0; i < log.count; i++) {
        /* A version's commit sorts first, but a checkpoint may be all that is left of it. */
        const struct log_file *file = &log.files[i];
        if (file->version < log.oldest || (i > 0 && file[-1].version == file->version))
            continue;
        struct history_line entry = {.version = file->version,
                                     .millis = HISTORY_NO_TIME,
                                     .current = file->version == log.newest};
        TRY(file->parts ? visit(context, entry, error)
                        : visit_commit(reader, entry, visit, context, error));
    }
    return OK;
}

const struct lake_format delta_format = {DELTA_LOG_FOLDER, load, history, delta_log_is_commit};
