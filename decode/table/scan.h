/* Reads a part in batches of rows, from any row. One thread uses a scan at a time. */
#pragma once

#include "parquet/column_set.h"
#include "table/table.h"
#include "value/vector.h"

struct scan;

struct batch {
    uint64_t first_row; /* positions in the file */
    uint64_t end_row;
    size_t rows;          /* how many of them pass the filters; may be 0 */
    const uint32_t *kept; /* those, counted from first_row; NULL if all do */
};

/*
 * Handles a batch. If it fails with ERR_BATCH_FULL, as when the scan's arena is full, it is called
 * again with fewer of the same rows, so it should leave no trace until it can succeed.
 */
typedef enum status scan_batch_fn(void *context, struct scan *scan, const struct batch *batch,
                                  struct error *error);

/* Holds the part's file open. `part` must have rows, and outlive the scan. */
MUST_CHECK enum status scan_new(struct part *part, struct scan **scan, struct error *error);
void scan_free(struct scan *scan);

/* Optional: says what will be read, so that batches and memory can be fitted to it. */
void scan_expect(struct scan *scan, const struct field *fields, size_t count);

/*
 * Optional: says that the handler takes the columns in this many strips, and calls scan_end_strip()
 * after each. A batch then has as many rows as one of a narrow table.
 */
void scan_expect_strips(struct scan *scan, size_t strips);

/* Takes back the arena's memory, and with it every vector read so far. */
void scan_end_strip(struct scan *scan);

/* A guess, from the footer, at what `row` takes in the fields expected or read so far. */
struct row_estimate scan_estimate(struct scan *scan, uint64_t row);

/*
 * Handles one batch that starts at `*row`, and moves `*row` past it, to at most `end`. Rows that
 * the filters rule out unread are passed without a call. Failures name the file. Checks the waiter.
 */
MUST_CHECK enum status scan_step(struct scan *scan, uint64_t *row, uint64_t end,
                                 scan_batch_fn *handle, void *context, struct error *error);

/* Takes steps until the rows are passed. */
MUST_CHECK enum status scan_range(struct scan *scan, struct row_range rows, scan_batch_fn *handle,
                                  void *context, struct error *error);

/* After a read outside a handler has failed with ERR_BATCH_FULL: the next batch will be smaller. */
void scan_shrink(struct scan *scan);

/* Scans all of a part. */
MUST_CHECK enum status scan_part(struct part *part, scan_batch_fn *handle, void *context,
                                 struct error *error);

/* A top-level field for the current batch's kept rows. Valid until the batch ends. */
MUST_CHECK enum status scan_read(struct scan *scan, const struct field *field, struct vector *out,
                                 struct error *error);

/* The same for all of the batch's rows. A column is decoded once however often it is read. */
MUST_CHECK enum status scan_read_unfiltered(struct scan *scan, const struct field *field,
                                            struct vector *out, struct error *error);

/* A chunk's dictionary as an array of values, valid until the batch ends; 0 if it has none. */
MUST_CHECK enum status scan_read_dictionary(struct scan *scan, size_t group, uint32_t leaf,
                                            const void **values, size_t *count,
                                            struct error *error);

/* The row group of the current batch; 0 for rows in memory. */
size_t scan_group(const struct scan *scan);

/* Memory that lasts until the batch ends. */
struct arena *scan_arena(struct scan *scan);

/* The memory of the pages that it has decoded, in all. */
uint64_t scan_loaded_bytes(const struct scan *scan);

/* What reading from `row` takes, as far as the footer and the rows since the last pause tell. */
struct read_memory scan_memory(const struct scan *scan, uint64_t row);

/* The scan's share of anything that serves the current row group. */
struct cache_share scan_share(const struct scan *scan);

/* Takes the flags of enum advice. */
void scan_advise(struct scan *scan, unsigned advice);

/* Unpins all pages but remembers its place in them. */
void scan_pause(struct scan *scan);
