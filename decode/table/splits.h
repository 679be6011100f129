/* Scans a whole table on all threads, a split at a time. */
#pragma once

#include "table/scan.h"

/* Some rows of one part, which start and end with row groups where they can. */
struct split {
    size_t part;
    struct row_range range;
    uint64_t rows;        /* that pass the filters, if they were counted; else at least as many */
    uint64_t rows_before; /* the sum of `rows` over the earlier splits */
    bool filtered;
};

/* A row's position in the table is its part's base plus its position in the part. */
struct splits {
    struct split *items;
    size_t count;
    uint64_t rows;
    uint64_t bases[]; /* by part, and then the end of the last */
};

/* Pins the `struct splits` of a prepared table. They do not depend on the number of threads. */
MUST_CHECK enum status splits_get(struct table *table, bool counted, struct cache_entry **entry,
                                  struct error *error);

/* Rows by their positions in a table, in rising order. */
struct row_choice {
    const struct splits *splits;
    const uint64_t *positions;
    size_t count;
    struct digest id; /* of the choice and its table, if the text of the rows will be sized */
};

/*
 * Opens a part with only the chosen rows, and reads no page that has none. The choice must outlive
 * the part, which keeps a pin of its own on `entry` unless that is NULL.
 */
MUST_CHECK enum status row_choice_open_part(const struct row_choice *choice, struct table *table,
                                            size_t index, struct cache_entry *entry,
                                            struct part *part, struct error *error);

/* A batch that has rows. */
struct split_batch {
    const struct split *split;
    unsigned thread;
    struct scan *scan;
    const struct batch *batch;
    const struct field *columns; /* those that were asked for */
    uint64_t base;
    uint64_t passed; /* the rows of the split's earlier batches */
};

static inline uint64_t split_batch_position(const struct split_batch *at, size_t row)
{
    return at->base + at->batch->first_row + (at->batch->kept ? at->batch->kept[row] : row);
}

/* As scan_batch_fn, it may be called again after ERR_BATCH_FULL. */
typedef enum status split_batch_fn(void *context, const struct split_batch *at,
                                   struct error *error);

struct split_scan {
    struct table *table;
    const struct splits *splits; /* of that table, or of one that differs only in its columns */
    const size_t *columns;       /* children of the schema; NULL for the first `column_count` */
    size_t column_count;
    unsigned threads; /* at most */
    void *context;
    split_batch_fn *handle;

    /* These are optional. */
    const struct row_choice *choice;
    const size_t *order; /* in which to start the splits */
    bool (*wants)(void *context, size_t split, unsigned thread);
};

MUST_CHECK enum status splits_scan(const struct split_scan *scan, struct error *error);

/*
 * How many of `threads` fit the budget, if each reads as much as a first batch of `columns` from
 * `row` of the part takes, and holds `own` bytes beside. A failure comes again in the real scan.
 */
unsigned splits_fit_threads(struct part *part, const struct field *columns, size_t count,
                            uint64_t row, size_t own, unsigned threads);

/* Sets `*vectors` to an array of the batch's first `count` columns. */
MUST_CHECK enum status split_batch_read(const struct split_batch *at, size_t count,
                                        struct vector **vectors, struct error *error);
