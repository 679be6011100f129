/*
 * A job makes _started_ID, writes files with -tid-ID- in their names, and ends with _committed_ID,
 * a JSON object that lists the files it has `added` and `removed`. Removed files and those of
 * failed tasks stay until a VACUUM, which later deletes the markers too. So a file counts if no
 * marker speaks of its job.
 */
#include "dataset/folder/commit_markers.h"

#include "dataset/lake/files.h"
#include "dataset/lake/log_json.h"

#define JOB_ID_PREFIX "-tid-"

enum marked {
    MARKED_JOB,
    MARKED_ADDED,
    MARKED_REMOVED
};

static enum status mark(struct commit_markers *markers, enum marked as, struct span name,
                        struct arena *arena, struct error *error)
{
    return digest_map_insert(&markers->names, digest_key(as, name), 0, arena)
               ? OK
               : arena_error(arena, error);
}

static bool is_marked(const struct commit_markers *markers, enum marked as, struct span name)
{
    return digest_map_find(&markers->names, digest_key(as, name)) != NULL;
}

static enum status mark_list(struct commit_markers *markers, enum marked as, const json_t *list,
                             struct arena *arena, struct error *error)
{
    if (!json_is_array(list))
        return FAIL(error, ERR_CORRUPT, "does not list added and removed files");
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(mark(markers, as, json_span(json_array_get(list, i)), arena, error));
    return OK;
}

static enum status mark_commit(struct commit_markers *markers, struct span text,
                               struct arena *arena, struct error *error)
{
    json_t *commit;
    TRY(log_json_parse(text, &commit, error));
    enum status status =
        mark_list(markers, MARKED_ADDED, json_object_get(commit, "added"), arena, error);
    if (status == OK)
        status =
            mark_list(markers, MARKED_REMOVED, json_object_get(commit, "removed"), arena, error);
    json_decref(commit);
    return status;
}

static enum status read_commit(struct commit_markers *markers, const struct lake_file *file,
                               struct arena *arena, struct error *error)
{
    struct buffer text = {0};
    enum status status = lake_file_read_whole(file, &text, error);
    if (status == OK && mark_commit(markers, buffer_span(&text), arena, error) != OK)
        status = error_prefix(error, "%s: Databricks' commit marker", file->path);
    buffer_release(&text);
    return status;
}

/* The digits that follow `prefix` to the end of `name`, or NULL. */
static const char *job_id(const char *name, const char *prefix)
{
    const char *id = name_after(name, prefix);
    return id && *id && !id[strspn(id, DIGITS)] ? id : NULL;
}

enum status commit_markers_read(struct commit_markers *markers, const char *folder,
                                struct listing listing, table_source_fn *visit, void *context,
                                struct arena *arena, struct error *error)
{
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i].name;
        const char *committed = job_id(name, "_committed_");
        const char *id = committed ? committed : job_id(name, "_started_");
        if (id)
            TRY(mark(markers, MARKED_JOB, span_of(id), arena, error));
        if (!committed)
            continue;
        struct lake_file file = {.path = path_join(folder, name, arena)};
        if (!file.path)
            return arena_error(arena, error);
        if (path_resolve(&file.path, true, arena, &file.facts, error) != OK)
            return error_prefix(error, "%s", file.path);
        TRY(visit(context, file.path, &file.facts, error));
        TRY(read_commit(markers, &file, arena, error));
    }
    return OK;
}

bool commit_markers_hide(const struct commit_markers *markers, const char *name)
{
    if (is_marked(markers, MARKED_REMOVED, span_of(name)))
        return true;
    const char *id = strstr(name, JOB_ID_PREFIX);
    if (!id)
        return false;
    id += strlen(JOB_ID_PREFIX);
    return is_marked(markers, MARKED_JOB, (struct span){(const uint8_t *)id, strspn(id, DIGITS)}) &&
           !is_marked(markers, MARKED_ADDED, span_of(name));
}
