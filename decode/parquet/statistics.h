/* What a writer has said about the values of a chunk or a page, and how much of it is true. */
#pragma once

#include "parquet/footer.h"

#define STATISTICS_NO_COUNT (-1)

/*
 * A bound is a value's bytes as type_bytes() gives them, with no SLACK behind them. Its `data` is
 * NULL if there is none. Bounds on byte strings may be cut short, and so need not occur.
 */
struct statistics {
    struct span min;
    struct span max;
    bool legacy_bounds; /* from the deprecated fields, which were found by signed comparison */
    bool of_page;
    int64_t null_count; /* each count may be STATISTICS_NO_COUNT */
    int64_t distinct_count;
    int64_t nan_count;
};

#define STATISTICS_NONE                                                                            \
    ((struct statistics){.null_count = STATISTICS_NO_COUNT,                                        \
                         .distinct_count = STATISTICS_NO_COUNT,                                    \
                         .nan_count = STATISTICS_NO_COUNT})

static inline int64_t statistics_count(int64_t written)
{
    return written < 0 ? STATISTICS_NO_COUNT : written;
}

/*
 * A chunk's statistics as they are written, but for bounds whose size does not fit the leaf's
 * type. If there are none or they are malformed, it gives STATISTICS_NONE and returns false.
 */
bool statistics_read(const struct leaf *leaf, const struct chunk *chunk,
                     struct statistics *statistics);

/* Removes both bounds unless both have a size that a value of `type` can have. */
void statistics_check_sizes(const struct type *type, struct statistics *statistics);

/*
 * Removes what rows must not be skipped by: bounds in an order other than the type's own, and
 * all that the file's writer is known to get wrong. `statistics` is for the chunk or a page of it.
 */
void statistics_keep_reliable(const struct footer *footer, const struct leaf *leaf,
                              const struct chunk *chunk, struct statistics *statistics);

/*
 * For a footer that is being finished. Nothing that an untested writer claims is trusted: not its
 * statistics, its Bloom filters or its list of encodings. It also sizes the filters.
 */
void statistics_review(struct footer *footer, uint64_t data_end);
