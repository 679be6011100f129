#include "dataset/iceberg/metadata.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/bounds.h"
#include "dataset/iceberg/unpack.h"
#include "dataset/recognize.h"

#define NEWEST_FORMAT_VERSION 3
#define NO_NUMBER (-1)

enum naming {
    BY_FOLDER,  /* v7.metadata.json: creating the file is the commit */
    BY_CATALOG, /* 00007-UUID.metadata.json: a catalog points at it, if the commit succeeded */
    NAMING_COUNT,
};

/* The highest-numbered file of one naming. */
struct candidate {
    const char *name;
    const char *rival; /* another with the same number, or NULL */
    int64_t number;
    bool is_hinted;
};

enum status metadata_parse(struct span bytes, json_t **root, struct error *error)
{
    struct buffer unpacked = {0};
    enum status status = OK;
    *root = NULL;
    if (bytes.size >= 2 && memcmp(bytes.data, "\x1f\x8b", 2) == 0) {
        status = unpack(PACKING_GZIP, bytes, MAX_LOG_BYTES, &unpacked, error);
        bytes = buffer_span(&unpacked);
    }
    if (status == OK)
        status = log_json_parse(bytes, root, error);
    buffer_release(&unpacked);
    TRY(status);

    int64_t version = log_json_integer(*root, "format-version", 0);
    if (version >= 1 && version <= NEWEST_FORMAT_VERSION)
        return OK;
    json_decref(*root);
    *root = NULL;
    if (version < 1)
        return FAIL(error, ERR_CORRUPT, "format-version is missing");
    return FAIL(error, ERR_UNSUPPORTED, "format-version is %" PRId64 "; up to %d is supported",
                version, NEWEST_FORMAT_VERSION);
}

static enum status read_named(struct lake_reader *reader, const char *name,
                              struct metadata *metadata, struct error *error)
{
    const char *path = path_join(ICEBERG_LOG_FOLDER, name, &reader->scratch);
    if (!path)
        return arena_error(&reader->scratch, error);
    TRY(lake_files_read(&reader->snapshot->files, path, &metadata->file, &reader->bytes, error));
    if (metadata_parse(buffer_span(&reader->bytes), &metadata->root, error) != OK)
        return error_prefix(error, "%s", metadata->file->path);
    return OK;
}

/* Gives "" if there is no hint. */
static enum status read_hint(struct lake_reader *reader, const char **hint, struct error *error)
{
    const struct lake_file *file;
    *hint = "";
    if (!listing_has(reader->log, VERSION_HINT))
        return OK;
    /* Writers delete the hint before they replace it. */
    if (lake_files_read(&reader->snapshot->files, ICEBERG_LOG_FOLDER "/" VERSION_HINT, &file,
                        &reader->bytes, error) != OK)
        return error->status == ERR_CORRUPT || error->status == ERR_CHANGED ? OK : error->status;
    char *text = (char *)arena_copy(&reader->scratch, buffer_span(&reader->bytes)).data;
    if (!text)
        return arena_error(&reader->scratch, error);
    text[strcspn(text, " \t\r\n")] = '\0';
    *hint = text;
    return OK;
}

static int64_t leading_number(const char *text, const char *terminators)
{
    size_t digits = strspn(text, "0123456789");
    return digits && strchr(terminators, text[digits]) ? strtoll(text, NULL, 10) : NO_NUMBER;
}

/* A hint may lag, so one that names a file only decides between files of the same number. */
static void consider(struct candidate *candidates, const char *name, const char *hint)
{
    int64_t number = name[0] == 'v' ? leading_number(name + 1, ".") : NO_NUMBER;
    struct candidate *best = &candidates[number == NO_NUMBER ? BY_CATALOG : BY_FOLDER];
    if (number == NO_NUMBER)
        number = leading_number(name + (name[0] == 'v'), "-.");
    size_t size = strlen(hint);
    bool is_hinted = size && strncmp(name, hint, size) == 0 && strchr(".", name[size]);

    if (!best->name || number > best->number || (number == best->number && is_hinted))
        *best = (struct candidate){.name = name, .number = number, .is_hinted = is_hinted};
    else if (number == best->number && !best->is_hinted)
        best->rival = name;
}

static enum status read_candidate(struct lake_reader *reader, const struct candidate *candidate,
                                  struct metadata *metadata, struct error *error)
{
    if (candidate->rival)
        return FAIL(error, ERR_UNSUPPORTED,
                    "%s: %s and %s are tied for newest, and only the table's catalog knows which "
                    "counts; read _versions/NAME/ with the right file's name",
                    reader->log_path, candidate->name, candidate->rival);
    return read_named(reader, candidate->name, metadata, error);
}

/* A table that has moved between a folder and a catalog has two sequences of numbers. */
static enum status read_later(struct lake_reader *reader, const struct candidate *candidates,
                              struct metadata *metadata, struct error *error)
{
    struct metadata other = {0};
    TRY(read_candidate(reader, &candidates[BY_FOLDER], metadata, error));
    TRY(read_candidate(reader, &candidates[BY_CATALOG], &other, error));
    if (log_json_integer(other.root, "last-updated-ms", 0) >
        log_json_integer(metadata->root, "last-updated-ms", 0)) {
        json_decref(metadata->root);
        *metadata = other;
    } else {
        json_decref(other.root);
    }
    metadata->is_guess = true;
    return OK;
}

enum status metadata_read(struct lake_reader *reader, const char *name, struct metadata *metadata,
                          struct error *error)
{
    if (name)
        return read_named(reader, name, metadata, error);
    const char *hint;
    TRY(read_hint(reader, &hint, error));
    struct candidate candidates[NAMING_COUNT] = {{0}};
    for (size_t i = 0; i < reader->log.count; i++) {
        if (recognize_metadata_name(reader->log.entries[i].name))
            consider(candidates, reader->log.entries[i].name, hint);
    }

    if (candidates[BY_CATALOG].name) {
        metadata->is_guess = true;
        return candidates[BY_FOLDER].name
                   ? read_later(reader, candidates, metadata, error)
                   : read_candidate(reader, &candidates[BY_CATALOG], metadata, error);
    }
    if (!candidates[BY_FOLDER].name)
        return FAIL(error, ERR_CHANGED, "%s: the metadata files have gone", reader->log_path);
    /* A hint that is ahead names a file that is either newer than the listing, or lost. */
    int64_t hinted = leading_number(hint, "");
    if (hinted <= candidates[BY_FOLDER].number)
        return read_candidate(reader, &candidates[BY_FOLDER], metadata, error);
    name = arena_printf(&reader->scratch, "v%" PRId64 ".metadata.json", hinted);
    return name ? read_named(reader, name, metadata, error) : arena_error(&reader->scratch, error);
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
