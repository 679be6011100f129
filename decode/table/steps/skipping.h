/*
 * Rules out rows without decoding them: by a chunk's statistics, its Bloom filter, its page index
 * and its dictionary. Whatever is in doubt is left in.
 */
#pragma once

#include "table/scan.h"
#include "table/steps/predicate.h"

/* One filter's skipping within one part. */
struct skipping {
    const struct parquet_file *file;
    const struct field *column; /* the file's leaf that the judged values come from */
    struct judge *judge;
    struct digest id; /* of the filter */

    size_t group;
    struct cache_entry *candidates; /* the rows of that group that may match, or NULL */
};

/* The leaf whose summaries say something about `field` under `predicate`, or NULL. */
const struct field *skipping_column(const struct footer *footer, const struct field *field,
                                    const struct predicate *predicate);

/* A filter's narrow(): see table/table.h. */
MUST_CHECK enum status skipping_narrow(struct skipping *skipping, struct scan *scan,
                                       uint64_t *first, uint64_t *end, struct error *error);

void skipping_release(struct skipping *skipping);
