/* What the names in _delta_log say: which versions there are, and where to start reading. */
#pragma once

#include "dataset/listing.h"

#define DELTA_NO_VERSION (-1)

/* A commit, or one file of a checkpoint. */
struct log_file {
    const char *name;
    int64_t version;
    int64_t parts; /* of its checkpoint; 0 for a commit */
};

struct delta_log {
    struct log_file *files; /* by version; the parts of a checkpoint are adjacent */
    size_t count;
    int64_t newest; /* DELTA_NO_VERSION if there is nothing */
    int64_t oldest; /* the first version that can be rebuilt; past `newest` if none can */
};

MUST_CHECK enum status delta_log_scan(struct listing listing, struct arena *arena,
                                      struct delta_log *log, struct error *error);

/* The first file of the newest complete checkpoint at or before `version`, or NULL. */
const struct log_file *delta_log_checkpoint(const struct delta_log *log, int64_t version);

/* The newest version up to `version` that has a .crc file, or DELTA_NO_VERSION. */
int64_t delta_log_checksum(struct listing listing, int64_t version);

bool delta_log_is_commit(const char *name);
