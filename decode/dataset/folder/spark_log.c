/*
 * Batch N is the file N, or N.compact if it repeats all earlier batches. It holds a line with the
 * format's version, and then a JSON object for each data file.
 */
#include "dataset/folder/spark_log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/percent.h"
#include "dataset/lake/files.h"
#include "dataset/lake/log_json.h"
#include "dataset/recognize.h"

#define COMPACT_SUFFIX ".compact"
#define NO_BATCH (-1)

struct spark_log {
    const char *folder;
    const char *subfolder;
    struct spark_log_visitor visitor;
    struct arena arena;
    struct arena scratch; /* for one data file */
    struct buffer bytes;
};

/* What follows `path`'s next slash, or NULL. */
static const char *skip_folder(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* The end of `path` from which on it has only key=value folders. */
static const char *partitions_and_name(const char *path)
{
    const char *start = path;
    for (const char *next; (next = skip_folder(path)); path = next) {
        if (!memchr(path, '=', (size_t)(next - path)))
            start = next;
    }
    return start;
}

/*
 * The log has absolute paths, and does not say where the output lay. But only partitions come
 * between the two, so the file is at the longest such end of its path that exists.
 */
static enum status visit_location(struct spark_log *log, const char *path, bool is_live,
                                  struct error *error)
{
    const char *missing = NULL;
    for (const char *end = partitions_and_name(path); end; end = skip_folder(end)) {
        const char *name = *log->subfolder ? path_below(log->subfolder, end) : end;
        if (!name)
            continue;
        const char *here = path_join(log->folder, end, &log->scratch);
        struct file_facts facts;
        if (!here)
            return arena_error(&log->scratch, error);
        if (path_resolve(&here, true, &log->scratch, &facts, error) == OK)
            return log->visitor.visit_data(log->visitor.context, name, is_live, error);
        if (!error_is_absence(error))
            return error_prefix(error, "%s", here);
        missing = missing ? missing : here;
    }
    return missing && is_live ? FAIL(error, ERR_CORRUPT, "lists %s, which is missing", missing)
                              : OK;
}

static enum status visit_entry(struct spark_log *log, const json_t *entry, struct error *error)
{
    const char *uri = log_json_text(entry, "path");
    const char *action = log_json_text(entry, "action");
    if (!uri)
        return FAIL(error, ERR_CORRUPT, "an entry has no path");
    arena_reset(&log->scratch);
    struct span encoded = span_of(location_split(uri).path);
    char *path = arena_alloc(&log->scratch, encoded.size + 1, 1);
    if (!path)
        return arena_error(&log->scratch, error);
    path[percent_decode(encoded, (uint8_t *)path)] = '\0';
    return visit_location(log, path, !action || strcmp(action, "delete") != 0, error);
}

static enum status visit_entries(struct spark_log *log, struct error *error)
{
    struct cursor cursor = cursor_over(buffer_span(&log->bytes));
    if (!span_is(cursor_take(&cursor, strlen("v1")), "v1") || (cursor.left && *cursor.at > ' '))
        return FAIL(error, ERR_UNSUPPORTED, "not version 1 of Spark's streaming log");
    for (;;) {
        json_t *entry;
        TRY(log_json_next(&cursor, &entry, error));
        if (!entry)
            return OK;
        enum status status = visit_entry(log, entry, error);
        json_decref(entry);
        TRY(status);
    }
}

static enum status read_batch(struct spark_log *log, const char *log_path, int64_t batch,
                              const char *suffix, struct error *error)
{
    struct lake_file file = {
        .path = arena_printf(&log->arena, "%s/%" PRId64 "%s", log_path, batch, suffix)};
    if (!file.path)
        return arena_error(&log->arena, error);
    if (path_resolve(&file.path, true, &log->arena, &file.facts, error) != OK)
        return error_is_absence(error)
                   ? FAIL(error, ERR_CORRUPT, "%s: Spark's log needs this batch, but it is missing",
                          file.path)
                   : error_prefix(error, "%s", file.path);
    TRY(log->visitor.visit_source(log->visitor.context, file.path, &file.facts, error));
    TRY(lake_file_read_whole(&file, &log->bytes, error));
    return visit_entries(log, error) == OK ? OK : error_prefix(error, "%s", file.path);
}

static enum status read_batches(struct spark_log *log, struct error *error)
{
    const char *path = path_join(log->folder, SPARK_LOG_FOLDER, &log->arena);
    struct file_facts facts;
    struct listing listing;
    if (!path)
        return arena_error(&log->arena, error);
    if (path_resolve(&path, true, &log->arena, &facts, error) != OK || !S_ISDIR(facts.mode))
        return FAIL(error, ERR_CORRUPT, "%s: not a folder that can be read", path);
    TRY(log->visitor.visit_source(log->visitor.context, path, NULL, error));
    TRY(listing_read(path, &log->arena, &listing, error));

    int64_t newest = NO_BATCH;
    int64_t compacted = NO_BATCH;
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i].name;
        const char *suffix = name + strspn(name, DIGITS);
        bool is_compact = strcmp(suffix, COMPACT_SUFFIX) == 0;
        if (suffix == name || (*suffix && !is_compact))
            continue;
        int64_t batch = strtoll(name, NULL, 10);
        newest = MAX(newest, batch);
        if (is_compact)
            compacted = MAX(compacted, batch);
    }
    if (compacted != NO_BATCH)
        TRY(read_batch(log, path, compacted, COMPACT_SUFFIX, error));
    for (int64_t done = compacted; done < newest; done++)
        TRY(read_batch(log, path, done + 1, "", error));
    return OK;
}

enum status spark_log_read(const char *folder, const char *subfolder,
                           struct spark_log_visitor visitor, struct error *error)
{
    struct spark_log log = {.folder = folder, .subfolder = subfolder, .visitor = visitor};
    enum status status = read_batches(&log, error);
    arena_release(&log.arena);
    arena_release(&log.scratch);
    buffer_release(&log.bytes);
    return status;
}
