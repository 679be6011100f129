#include "dataset/iceberg/metadata.h"

#include <inttypes.h>

#include "dataset/bounds.h"
#include "dataset/iceberg/unpack.h"
#include "dataset/recognize.h"

#define NEWEST_FORMAT_VERSION 3

/* The bytes may be gzipped. */
static enum status parse(struct span bytes, json_t **root, struct error *error)
{
    struct buffer unpacked = {0};
    enum status status = OK;
    if (span_starts_with(bytes, "\x1f\x8b")) {
        status = unpack(PACKING_GZIP, bytes, MAX_LOG_BYTES, &unpacked, error);
        bytes = buffer_span(&unpacked);
    }
    if (status == OK)
        status = log_json_parse(bytes, root, error);
    buffer_release(&unpacked);
    TRY(status);

    int64_t version = log_json_integer(*root, "format-version", 0);
    if (version < 1)
        return FAIL(error, ERR_CORRUPT, "format-version is missing");
    if (version > NEWEST_FORMAT_VERSION)
        return FAIL(error, ERR_UNSUPPORTED, "format-version is %" PRId64 "; up to %d is supported",
                    version, NEWEST_FORMAT_VERSION);
    return OK;
}

enum status metadata_read(struct lake_reader *reader, const char *name, struct metadata *metadata,
                          struct error *error)
{
    json_decref(metadata->root);
    metadata->root = NULL;
    const char *path = path_join(ICEBERG_LOG_FOLDER, name, &reader->scratch);
    if (!path)
        return arena_error(&reader->scratch, error);
    TRY(lake_files_read(&reader->snapshot->files, path, &metadata->file, &reader->bytes, error));
    if (parse(buffer_span(&reader->bytes), &metadata->root, error) != OK)
        return error_prefix(error, "%s", metadata->file->path);
    return OK;
}

int64_t metadata_current_snapshot(const json_t *root)
{
    return log_json_integer(root, "current-snapshot-id", NO_SNAPSHOT);
}

const json_t *metadata_find(const json_t *root, const char *list, const char *key, int64_t id)
{
    const json_t *items = json_object_get(root, list);
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (log_json_integer(json_array_get(items, i), key, ~id) == id)
            return json_array_get(items, i);
    }
    return NULL;
}
