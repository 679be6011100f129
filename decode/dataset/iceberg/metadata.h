/* Reads an Iceberg table's metadata file. */
#pragma once

#include "dataset/lake/log_json.h"
#include "dataset/lake/snapshot.h"

#define NO_SNAPSHOT (-1)

struct metadata {
    json_t *root; /* the caller releases it, after a failure too */
    const struct lake_file *file;
    bool is_guess; /* a catalog names the current file, and this is only the likeliest */
};

/* Replaces what the struct holds, which starts zeroed, by the file of that name in metadata/. */
MUST_CHECK enum status metadata_read(struct lake_reader *reader, const char *name,
                                     struct metadata *metadata, struct error *error);

int64_t metadata_current_snapshot(const json_t *root);

/* The item of the array `list` whose member `key` is `id`, or NULL. */
const json_t *metadata_find(const json_t *root, const char *list, const char *key, int64_t id);
