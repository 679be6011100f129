#include "dataset/lake/files.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "dataset/bounds.h"
#include "dataset/listing.h"

#define SCHEME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-."

static size_t file_count(const struct lake_files *files)
{
    return files->list.size / sizeof(const struct lake_file *);
}

static const struct lake_file *file_at(const struct lake_files *files, size_t position)
{
    return ((const struct lake_file *const *)files->list.data)[position];
}

static enum status record(struct lake_files *files, struct lake_file found,
                          const struct lake_file **file, struct error *error)
{
    if (file_count(files) >= MAX_DATASET_FILES)
        return fail_too_many_files(found.path, error);
    struct lake_file *kept = ARENA_ARRAY(files->arena, struct lake_file, 1);
    found.name = arena_copy(files->arena, found.name);
    if (!kept || !found.name.data ||
        !digest_map_insert(&files->positions, digest_key(0, found.name), file_count(files),
                           files->arena))
        return arena_error(files->arena, error);
    *kept = found;
    buffer_append(&files->list, (const void *)&kept, sizeof(struct lake_file *));
    *file = kept;
    return buffer_check(&files->list, error);
}

enum status lake_files_init(struct lake_files *files, const char *folder, const char *source,
                            struct arena *arena, struct error *error)
{
    *files = (struct lake_files){.arena = arena};
    struct lake_file top = {.name = span_of(""), .path = arena_string(arena, span_of(folder))};
    if (!top.path)
        return arena_error(arena, error);
    if (path_resolve(&top.path, false, arena, &top.facts, error) != OK)
        return error_prefix(error, "%s", folder);
    files->folder = files->boundary = top.path;
    if (source && path_below(source, top.path))
        files->boundary = arena_string(arena, span_of(source));
    if (!files->boundary)
        return arena_error(arena, error);
    files->reaches_out = source != NULL;
    const struct lake_file *recorded;
    return record(files, top, &recorded, error);
}

void lake_files_release(struct lake_files *files)
{
    buffer_release(&files->list);
}

static enum status fail_missing(struct error *error)
{
    return FAIL(error, ERR_CORRUPT, "the table needs this file, but it is missing");
}

static enum status examine(struct lake_files *files, struct lake_file *file, bool goes_up,
                           struct error *error)
{
    if (path_resolve(&file->path, !goes_up, files->arena, &file->facts, error) != OK)
        return error_is_absence(error) || error->system_code == ENAMETOOLONG ? fail_missing(error)
                                                                             : error->status;
    if (!path_below(files->boundary, file->path))
        return FAIL(error, ERR_UNSUPPORTED, "%s leads outside %s",
                    goes_up ? "the path" : "a symbolic link", lake_files_name_boundary(files));
    return OK;
}

/* Goes by way of the parent, which is nearly always known, so a file costs one system call. */
static enum status find(struct lake_files *files, struct span name, const struct lake_file **file,
                        struct error *error)
{
    const uint64_t *position = digest_map_find(&files->positions, digest_key(0, name));
    if (position) {
        *file = file_at(files, *position);
        return OK;
    }
    const uint8_t *slash = memrchr(name.data, '/', name.size);
    struct span above = {name.data, slash ? (size_t)(slash - name.data) : 0};
    const uint8_t *start = slash ? slash + 1 : name.data;
    struct span last = {start, (size_t)(name.data + name.size - start)};
    TRY(find(files, above, file, error));
    if (last.size == 0 || span_is(last, "."))
        return OK;

    const char *last_name = arena_string(files->arena, last);
    struct lake_file found = {.name = name};
    found.path = last_name ? path_join((*file)->path, last_name, files->arena) : NULL;
    if (!found.path)
        return arena_error(files->arena, error);
    TRY(examine(files, &found, span_is(last, ".."), error));
    return record(files, found, file, error);
}

enum status lake_files_find(struct lake_files *files, const char *name,
                            const struct lake_file **file, struct error *error)
{
    struct span whole = span_of(name);
    enum status status =
        whole.size < PATH_MAX ? find(files, whole, file, error) : fail_missing(error);
    return status == OK ? OK : error_prefix(error, "%s/%s", files->folder, name);
}

enum status lake_files_read(struct lake_files *files, const char *name,
                            const struct lake_file **file, struct buffer *out, struct error *error)
{
    TRY(lake_files_find(files, name, file, error));
    return lake_file_read_whole(*file, out, error);
}

/* A folder's times move whenever any file is written into it, which changes no version. */
static struct digest version_of(const char *path, const struct file_facts *facts)
{
    return S_ISDIR(facts->mode) ? digest_key(0, span_of(path)) : file_version(path, facts);
}

struct digest lake_files_id(const struct lake_files *files)
{
    struct digest id = {0};
    for (size_t i = 0; i < file_count(files); i++)
        digest_add_digest(&id, version_of(file_at(files, i)->path, &file_at(files, i)->facts));
    return id;
}

bool lake_files_are_unchanged(const struct lake_files *files)
{
    for (size_t i = 0; i < file_count(files); i++) {
        const struct lake_file *file = file_at(files, i);
        struct file_facts now;
        if (!file_facts_of_link(file->path, &now) ||
            !digest_equal(version_of(file->path, &now), version_of(file->path, &file->facts)))
            return false;
    }
    return true;
}

enum status lake_files_visit(const struct lake_files *files, table_source_fn *visit, void *context,
                             struct error *error)
{
    for (size_t i = 0; i < file_count(files); i++) {
        const struct lake_file *file = file_at(files, i);
        TRY(visit(context, file->path, S_ISDIR(file->facts.mode) ? NULL : &file->facts, error));
    }
    return OK;
}

static enum status read_range(struct source *source, struct byte_range range, struct buffer *out,
                              struct error *error)
{
    if (range.size > MAX_LOG_BYTES)
        return FAIL(error, ERR_LIMIT, "%" PRIu64 " bytes are more than the limit of %zu MiB",
                    range.size, MAX_LOG_BYTES / MIB);
    out->size = 0;
    uint8_t *room = buffer_reserve(out, MIN(range.size, source_size(source)));
    if (!room)
        return error_memory(error);
    TRY(source_hold(source, error));
    enum status status = source_read(source, range.offset, range.size, room, error);
    source_drop(source);
    if (status == OK)
        out->size = range.size;
    return status;
}

enum status lake_file_read(const struct lake_file *file, struct byte_range range,
                           struct buffer *out, struct error *error)
{
    struct source *source = NULL;
    enum status status = source_new(file->path, &file->facts, &source, error);
    if (status == OK)
        status = read_range(source, range, out, error);
    source_free(source);
    return status == OK ? OK : error_prefix(error, "%s", file->path);
}

enum status lake_file_read_whole(const struct lake_file *file, struct buffer *out,
                                 struct error *error)
{
    return lake_file_read(file, (struct byte_range){0, (uint64_t)file->facts.size}, out, error);
}

struct location location_split(const char *text)
{
    struct location location = {.path = text};
    size_t size = strspn(text, SCHEME_CHARACTERS);
    if (size == 0 || text[size] != ':' || text[size + 1] != '/')
        return location;
    location.scheme = (struct span){(const uint8_t *)text, size};
    location.path = text + size + 1;
    if (location.path[1] == '/') {
        const char *host = location.path + 2;
        location.path = strchrnul(host, '/');
        location.host = (struct span){(const uint8_t *)host, (size_t)(location.path - host)};
    }
    return location;
}

const char *location_below(const char *folder, struct location location)
{
    if (location.scheme.size && !span_is(location.scheme, "file"))
        return NULL;
    return path_below(folder, location.path);
}
