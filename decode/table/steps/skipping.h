/*
 * Rules out rows without decoding them: by a chunk's statistics, its Bloom filter, its page index
 * and its dictionary. Whatever is in doubt is left in.
 */
#pragma once

#include "table/scan.h"
#include "table/steps/where_filter.h"

/* One term's skipping within one part. */
struct skipping {
    const struct parquet_file *file;
    const struct field *column; /* the file's leaf that the tested values come from, or NULL */
    const struct predicate *predicate;
    struct regex_matcher **matcher;
    struct digest id; /* of the term */

    size_t group;
    struct cache_entry *candidates; /* the rows of that group that may match; NULL if none may */
};

/* Leaves `column` NULL if the file's summaries say nothing about the term. */
void skipping_init(struct skipping *skipping, const struct parquet_file *file,
                   const struct term *term, struct regex_matcher **matcher, struct digest id);

/* As a filter's narrow(): see table/table.h. */
MUST_CHECK enum status skipping_narrow(struct skipping *skipping, struct scan *scan,
                                       struct row_range *rows, struct error *error);

void skipping_release(struct skipping *skipping);
