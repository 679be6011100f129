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

/*
 * Like column_read(), through slabs of `slab_rows` rows, of which the batch must not cross one.
 * A slab that is far larger than the footer suggests is ERR_LIMIT. Leaves `column` with no pins.
 */
MUST_CHECK enum status slab_read(struct slab_reader *reader, struct column_reader *column,
                                 size_t slab_rows, size_t group, uint64_t first, size_t rows,
                                 struct column_batch *batch, struct error *error);

void slab_reader_pause(struct slab_reader *reader);

/* What a row of a chunk is likely to take in a slab. */
size_t slab_row_bytes(const struct leaf *leaf, const struct chunk *chunk, uint64_t rows);
