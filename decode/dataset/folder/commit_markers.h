/* The _started_ID and _committed_ID files that Databricks leaves in each folder that it writes. */
#pragma once

#include "dataset/digest_map.h"
#include "dataset/listing.h"
#include "table/table.h"

/* A zeroed struct hides nothing. */
struct commit_markers {
    struct digest_map names;
};

/* Reads those of `folder` into `arena`. `visit` gets each one before it is read. */
MUST_CHECK enum status commit_markers_read(struct commit_markers *markers, const char *folder,
                                           struct listing listing, table_source_fn *visit,
                                           void *context, struct arena *arena, struct error *error);

/* Whether a file of that folder was overwritten or never committed. */
bool commit_markers_hide(const struct commit_markers *markers, const char *name);
