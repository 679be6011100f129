#include "parquet/file.h"

#include <errno.h>
#include <stdlib.h>

#include "parquet/seek_points.h"

struct file_request {
    struct cache *cache;
    const char *path;
    const struct file_facts *facts;
    struct digest version;
};

static void destroy(void *data)
{
    struct parquet_file *file = data;
    seek_points_free(file->seek_points);
    footer_release(&file->footer);
    source_free(file->source);
    free(file);
}

static enum status read_file(struct parquet_file *file, const struct file_request *request,
                             struct error *error)
{
    TRY(source_new(request->path, request->facts, &file->source, error));
    TRY(source_hold(file->source, error));
    file->stored_id = source_stored_version(file->source);
    enum status status = footer_read(&file->footer, file->source, error);
    source_drop(file->source);
    TRY(status);

    for (size_t group = 0; group < file->footer.group_count; group++) {
        for (size_t leaf = 0; leaf < file->footer.leaf_count; leaf++)
            file->page_bytes +=
                MIN(file->footer.groups[group].chunks[leaf].uncompressed_size, UINT32_MAX);
    }
    file->cache = request->cache;
    digest_add_span(&file->stored_id, file->footer.bytes);
    file->id = request->version;
    digest_add_digest(&file->id, file->stored_id);
    file->seek_points = seek_points_new(file->footer.group_count * file->footer.leaf_count);
    return file->seek_points ? OK : error_memory(error);
}

static enum status fill(void *context, struct cache_value *value, struct error *error)
{
    const struct file_request *request = context;
    struct parquet_file *file = calloc(1, sizeof *file);
    if (!file)
        return error_memory(error);
    enum status status = read_file(file, request, error);
    if (status != OK) {
        destroy(file);
        return status;
    }
    size_t bytes =
        sizeof *file + file->footer.arena.reserved + sizeof *request->facts + strlen(request->path);
    *value = (struct cache_value){file, bytes};
    return OK;
}

static const struct cache_type cached_file = {fill, destroy};

enum status parquet_file_open(struct cache *cache, const char *path, const struct file_facts *facts,
                              struct parquet_file **file, struct error *error)
{
    struct file_facts current;
    if (!facts && !file_facts_at(path, &current))
        return error_system(error, errno, "%s", path);

    struct file_request request = {cache, path, facts ? facts : &current, {0}};
    request.version = file_version(path, request.facts);
    struct cache_key key = {&cached_file, .owner = request.version};

    struct cache_entry *entry;
    if (cache_get(cache, key, &request, &entry, error) != OK)
        return error_prefix(error, "%s", path);
    *file = cache_data(entry);
    atomic_store_explicit(&(*file)->entry, entry, memory_order_relaxed);
    return OK;
}

void parquet_file_close(struct parquet_file **file)
{
    if (!*file)
        return;
    struct cache_entry *entry = atomic_load_explicit(&(*file)->entry, memory_order_relaxed);
    *file = NULL;
    cache_release(&entry, CACHE_KEEP);
}
