/* The column readers of one thread on one file, kept together within a memory allowance. */
#pragma once

#include "parquet/column.h"

struct column_set;

/* Holds the file's source open. */
MUST_CHECK enum status column_set_new(struct parquet_file *file, struct column_set **set,
                                      struct error *error);
void column_set_free(struct column_set *set);

/* Says that a column will be read. Reading one says so too. */
void column_set_expect(struct column_set *set, uint32_t leaf);

/* A guess, from the footer, at what a row of the expected columns takes. */
struct row_estimate {
    size_t values;
    size_t page_bytes; /* decompressed */
    size_t text_bytes;
    size_t batch_rows; /* the scan sets it */
};
struct row_estimate column_set_estimate(struct column_set *set, size_t group);

/*
 * Starts a batch at row `first` of a row group, and returns how many of `rows` rows it can have.
 * With `reads_all`, every expected column will be read.
 */
size_t column_set_start(struct column_set *set, size_t group, uint64_t first, size_t rows,
                        bool reads_all);

/* Says so later, once a filter has kept some of the batch's rows. */
void column_set_preload(struct column_set *set);

/* Says that rows of the file are passed unread. They count towards its share of their pages. */
void column_set_pass(struct column_set *set, uint64_t first, uint64_t end);

/* A column's share of the batch; decoded once however often it is asked for. */
MUST_CHECK enum status column_set_read(struct column_set *set, uint32_t leaf, struct arena *arena,
                                       const struct column_batch **batch, struct error *error);

/* Says that the arena of the columns read so far has been reset. The batch goes on. */
void column_set_forget_reads(struct column_set *set);

/* After ERR_BATCH_FULL: true if the set has changed how it reads, so that the same batch may
 * succeed. */
bool column_set_adapted(struct column_set *set);

/* See scan_read_dictionary(). */
MUST_CHECK enum status column_set_dictionary(struct column_set *set, size_t group, uint32_t leaf,
                                             const void **values, size_t *count,
                                             struct error *error);

/* The memory of the pages that it has decoded, in all. */
uint64_t column_set_loaded_bytes(const struct column_set *set);

/* What reading takes. */
struct read_memory {
    size_t own;        /* outside the cache */
    size_t passing;    /* the largest page, which is there twice as it is decoded or straddled */
    size_t pinned;     /* the most at once since the last pause */
    size_t pool_bytes; /* the row group's pages or the slabs, which all threads there pin from */
    uint64_t pool_row; /* the first row of that pool */
};
struct read_memory column_set_memory(const struct column_set *set, size_t group, uint64_t first);

/* See page_loader_share(). For the current row group. */
struct cache_share column_set_share(const struct column_set *set);

void column_set_advise(struct column_set *set, unsigned advice);
void column_set_pause(struct column_set *set);
