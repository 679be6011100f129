/* Chooses and reads an Iceberg table's metadata file. */
#pragma once

#include "dataset/lake/log_json.h"
#include "dataset/lake/snapshot.h"

#define VERSION_HINT "version-hint.text"

struct metadata {
    json_t *root; /* the caller releases it, after a failure too */
    const struct lake_file *file;
    bool is_guess; /* a catalog names the current file, and this is only the likeliest */
};

/* Fills a zeroed struct from the file of that name in metadata/, or the newest if it is NULL. */
MUST_CHECK enum status metadata_read(struct lake_reader *reader, const char *name,
                                     struct metadata *metadata, struct error *error);

/* The same from its bytes, which may be gzipped. `*root` is NULL after a failure. */
MUST_CHECK enum status metadata_parse(struct span bytes, json_t **root, struct error *error);

/* The item of the array `list` whose member `key` is `id`, or NULL. */
const json_t *metadata_find(const json_t *root, const char *list, const char *key, int64_t id);
