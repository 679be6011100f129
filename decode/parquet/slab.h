/*
 * Reading when the current pages of all columns do not fit in memory together.
 *
 * A slab is one column's share of a long run of rows, copied out of its pages so that they can be
 * dropped. Slabs of all columns do fit, so a page is decompressed once per slab, not per block.
 */
#pragma once

#include "parquet/column.h"

/* A zeroed reader is ready. */
struct slab_reader {
    struct cache_entry *slab;
    struct cache_key key;
    size_t row; /* a place within the slab */
    size_t level;
    size_t value;
};

struct slab_rows {
    size_t group;
    uint64_t first; /* within it */
    size_t count;
};

/*
 * Pins the slab of these rows, making it if need be. Without `wait`, it pins only one that it has
 * to make. One far larger than the footer suggests is ERR_BATCH_FULL. Leaves `column` with no pins.
 */
MUST_CHECK enum status slab_enter(struct slab_reader *reader, struct column_reader *column,
                                  const struct slab_rows *rows, bool wait, struct error *error);

/* Like column_read(), from row `row` of the pinned slab. */
void slab_read(struct slab_reader *reader, const struct leaf *leaf, size_t row, size_t rows,
               struct column_batch *batch);

void slab_reader_pause(struct slab_reader *reader);

/* What a row of a chunk is likely to take in a slab. */
size_t slab_row_bytes(const struct leaf *leaf, const struct chunk *chunk, uint64_t rows);
