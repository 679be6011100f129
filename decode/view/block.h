/* The unit of text: some rows of one part, rendered, cached and found together. */
#pragma once

#include "base/buffer.h"
#include "base/cache.h"

/* A block ends with the first batch that takes it past either of these. */
#define BLOCK_BYTES (200 * KIB)
#define BLOCK_ROWS ((uint64_t)1 << 19) /* in the file, so counting those that filters drop */

struct block {
    uint64_t first_row; /* positions in the part's file */
    uint64_t end_row;
    uint64_t offset; /* in the view */
    uint32_t bytes;
    uint32_t part;
    bool claimed; /* a thread is rendering it */
};

/* Under which the text of a view's block is cached. Its cache_get() takes a `struct buffer`. */
struct cache_key block_text_key(struct digest view, const struct block *block);
