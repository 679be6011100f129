#include "dataset/lake/lake.h"

#include <stdlib.h>

#include "dataset/bounds.h"
#include "dataset/common.h"
#include "dataset/lake/deleted_rows.h"
#include "table/file_table.h"

/* What one reading of a log gave. The cache holds it. */
struct log_reading {
    struct snapshot snapshot;
    struct error failure; /* its status is OK if there was none */
    const char *log_path;
    struct digest log_names;
    struct digest id;
};

struct log_attempt {
    const struct lake_request *request;
    bool was_read; /* by this call, so there is no need to check it */
};

struct lake_table {
    struct table table;
    struct cache_entry *reading;
};

static void release_snapshot(struct snapshot *snapshot)
{
    for (size_t i = 0; snapshot->kept && i < COUNT_OF(snapshot->kept->entries); i++) {
        struct cache_entry *entry = atomic_load(&snapshot->kept->entries[i]);
        cache_release(&entry, CACHE_SPENT);
    }
    buffer_release(&snapshot->data_list);
    lake_files_release(&snapshot->files);
    arena_release(&snapshot->arena);
}

static void free_reading(void *data)
{
    struct log_reading *reading = data;
    release_snapshot(&reading->snapshot);
    free(reading);
}

static struct digest digest_of_names(struct listing listing)
{
    struct digest names = {0};
    for (size_t i = 0; i < listing.count; i++)
        digest_add_text(&names, listing.entries[i].name);
    return names;
}

static int compare_data_files(const void *a, const void *b)
{
    return path_compare_naturally((const char *)((const struct data_file *)a)->file->name.data,
                                  (const char *)((const struct data_file *)b)->file->name.data);
}

static enum status order_data_files(struct snapshot *snapshot, struct error *error)
{
    struct data_file *files = snapshot_data_files(snapshot);
    size_t count = snapshot_data_file_count(snapshot);
    if (count)
        qsort(files, count, sizeof *files, compare_data_files);
    for (size_t i = 1; i < count; i++) {
        if (files[i].file == files[i - 1].file)
            return FAIL(error, ERR_CORRUPT, "%s: the table lists this data file twice",
                        files[i].file->path);
    }
    return OK;
}

/* Lists the log folder. The reader and the zeroed snapshot must be released either way. */
static enum status start_reader(struct lake_reader *reader, const struct lake_request *request,
                                struct snapshot *snapshot, struct error *error)
{
    *reader = (struct lake_reader){.snapshot = snapshot, .scratch = {.limit = MAX_SNAPSHOT_BYTES}};
    snapshot->cache = request->cache;
    snapshot->arena.limit = MAX_SNAPSHOT_BYTES;
    const struct lake_file *log;
    TRY(lake_files_init(&snapshot->files, request->folder, request->source, &snapshot->arena,
                        error));
    TRY(lake_files_find(&snapshot->files, request->format->log_folder, &log, error));
    if (!S_ISDIR(log->facts.mode))
        return FAIL(error, ERR_CORRUPT, "%s: not a folder", log->path);
    reader->log_path = log->path;
    return listing_read(log->path, &reader->scratch, &reader->log, error);
}

static void release_reader(struct lake_reader *reader)
{
    arena_release(&reader->scratch);
    buffer_release(&reader->bytes);
}

static enum status read_log(const struct lake_request *request, struct log_reading *reading,
                            struct error *error)
{
    struct lake_reader reader;
    enum status status = start_reader(&reader, request, &reading->snapshot, error);
    if (status == OK) {
        reading->log_path = reader.log_path;
        reading->log_names = digest_of_names(reader.log);
        status = request->format->load(&reader, request->version, error);
    }
    release_reader(&reader);
    return status == OK ? order_data_files(&reading->snapshot, error) : status;
}

static enum status make_reading(void *context, struct cache_value *value, struct error *error)
{
    struct log_attempt *attempt = context;
    struct log_reading *reading = calloc(1, sizeof *reading);
    if (!reading)
        return error_memory(error);
    struct snapshot *snapshot = &reading->snapshot;
    enum status status = read_log(attempt->request, reading, error);
    if (status != OK && !status_breaks_table(status)) {
        free_reading(reading);
        return status;
    }

    if (status_is_lasting(status))
        error_advise(error, status == ERR_CORRUPT
                                ? "Restore the table's files, or read another version in _versions/"
                                : EXPORT_ADVICE);
    if (status != OK)
        reading->failure = *error;
    /* Versions may be read from the same files, and still differ in their schema. */
    reading->id = lake_files_id(&snapshot->files);
    digest_add_text(&reading->id, attempt->request->version ? attempt->request->version : "");
    digest_add_text(&reading->id, reading->failure.text);
    size_t bytes = sizeof *reading + snapshot->arena.reserved + snapshot->data_list.capacity +
                   snapshot->files.list.capacity;
    *value = (struct cache_value){reading, bytes};
    attempt->was_read = true;
    return OK;
}

static const struct cache_type cached_reading = {make_reading, free_reading};

/* A broken table is always read again: it may be halfway through being copied. */
static bool is_current(const struct log_reading *reading)
{
    struct arena arena = {0};
    struct listing listing;
    struct error ignored;
    bool current = reading->failure.status == OK &&
                   listing_read(reading->log_path, &arena, &listing, &ignored) == OK &&
                   digest_equal(digest_of_names(listing), reading->log_names);
    arena_release(&arena);
    return current && lake_files_are_unchanged(&reading->snapshot.files);
}

static enum status get_reading(const struct lake_request *request, struct cache_entry **entry,
                               struct error *error)
{
    struct cache_key key = {&cached_reading, .major = request->version != NULL};
    digest_add_text(&key.owner, request->format->log_folder);
    digest_add_text(&key.owner, request->folder);
    digest_add_text(&key.owner, request->source ? request->source : "");
    digest_add_text(&key.owner, request->version ? request->version : "");

    struct log_attempt attempt = {.request = request};
    TRY(cache_get(request->cache, key, &attempt, entry, error));
    if (attempt.was_read || is_current(cache_data(*entry)))
        return OK;
    cache_forget(*entry);
    cache_release(entry, CACHE_SPENT);
    return cache_get(request->cache, key, &attempt, entry, error);
}

static const struct log_reading *reading_of(struct table *table)
{
    return cache_data(CONTAINER_OF(table, struct lake_table, table)->reading);
}

static enum status prepare(struct table *table, struct error *error)
{
    const struct log_reading *reading = reading_of(table);
    if (reading->failure.status != OK) {
        *error = reading->failure;
        return error->status;
    }
    table->schema = reading->snapshot.schema.field;
    table->part_count = snapshot_data_file_count(&reading->snapshot);
    table->remark = reading->snapshot.remark;
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct snapshot *snapshot = &reading_of(table)->snapshot;
    const struct data_file *data = &snapshot_data_files(snapshot)[index];
    TRY(part_open_file(part, table->cache, data->file->path, &data->file->facts, error));

    struct field *fields;
    if (bind_columns(&snapshot->schema, snapshot->rules, &part->root, data->partition, &part->arena,
                     &fields, error) != OK)
        return error_prefix(error, "%s", data->file->path);
    provenance_fill(fields + snapshot->schema.child_count, &data->file->name);
    part->root.children = fields;
    part->root.child_count = table->schema.child_count;
    return part_drop_deleted_rows(part, snapshot, data, error);
}

static enum status visit_sources(struct table *table, table_source_fn *visit, void *context,
                                 struct error *error)
{
    return lake_files_visit(&reading_of(table)->snapshot.files, visit, context, error);
}

static void destroy(struct table *table)
{
    struct lake_table *lake = CONTAINER_OF(table, struct lake_table, table);
    cache_release(&lake->reading, CACHE_KEEP);
    free(lake);
}

static const struct table_ops lake_ops = {prepare, open_part, visit_sources, destroy};

enum status lake_open(const struct lake_request *request, struct table **table, struct error *error)
{
    struct lake_table *lake = calloc(1, sizeof *lake);
    if (!lake)
        return error_memory(error);
    enum status status = get_reading(request, &lake->reading, error);
    if (status != OK) {
        free(lake);
        return status;
    }
    table_init(&lake->table, &lake_ops, request->cache, reading_of(&lake->table)->id, NULL);
    lake->table.memory = sizeof *lake; /* the reading is charged to the cache already */
    *table = &lake->table;
    return OK;
}

enum status lake_visit_history(const struct lake_request *request, history_line_fn *visit,
                               void *context, struct error *error)
{
    struct snapshot snapshot = {0};
    struct lake_reader reader;
    enum status status = start_reader(&reader, request, &snapshot, error);
    if (status == OK)
        status = request->format->history(&reader, visit, context, error);
    release_reader(&reader);
    release_snapshot(&snapshot);
    return status;
}

enum status lake_visit_history_sources(const struct lake_request *request, table_source_fn *visit,
                                       void *context, struct error *error)
{
    struct snapshot snapshot = {0};
    struct lake_reader reader;
    enum status status = start_reader(&reader, request, &snapshot, error);
    for (size_t i = 0; status == OK && i < reader.log.count; i++) {
        const char *name = reader.log.entries[i].name;
        const struct lake_file *file;
        if (!request->format->is_history_source(name))
            continue;
        name = path_join(request->format->log_folder, name, &reader.scratch);
        status = name ? lake_files_find(&snapshot.files, name, &file, error)
                      : arena_error(&reader.scratch, error);
    }
    if (status == OK)
        status = lake_files_visit(&snapshot.files, visit, context, error);
    release_reader(&reader);
    release_snapshot(&snapshot);
    return status;
}
