/* Turns rows of one part into text, or into its length. One thread uses a renderer at a time. */
#pragma once

#include "table/scan.h"
#include "text/layout.h"

/* What the rows since the last renderer_clear() came to. */
struct render_totals {
    uint64_t first_row; /* the positions in the file that they lie between */
    uint64_t end_row;
    uint64_t rows;
    uint64_t bytes;
    uint64_t costly_bytes; /* of those, the ones that are about as slow to measure as to write */
    uint64_t scanned_rows; /* also those that filters dropped one by one */
    uint64_t page_bytes;   /* that were added to the cache */
    struct column_size *columns;
};

struct renderer {
    const struct style *style;
    struct table *table;
    struct part part;
    struct layout layout;
    struct render_totals totals;
    unsigned advice; /* set it at will */

    /* Private. */
    struct scan *scan; /* NULL until rows are read */
    struct dictionary_text *dictionaries;
    struct column_size *batch_sizes;
    struct buffer *out;
    struct buffer strips; /* the text of each strip of a batch, one after the other */
    size_t *strip_offsets;
    size_t strip_count;
};

/* Opens part `index` of a prepared table, and retains that. Reads no page. */
MUST_CHECK enum status renderer_new(struct table *table, size_t index, const struct style *style,
                                    struct renderer **renderer, struct error *error);
void renderer_free(struct renderer *renderer);

MUST_CHECK enum status renderer_estimate(struct renderer *renderer, uint64_t row,
                                         struct row_estimate *estimate, struct error *error);

/*
 * Adds a batch from `*row` on to the totals, and to `out` unless that is NULL, and moves `*row`
 * past it. Clear the totals before they reach 2 GB.
 */
MUST_CHECK enum status renderer_step(struct renderer *renderer, uint64_t *row, uint64_t end,
                                     struct buffer *out, struct error *error);

void renderer_clear(struct renderer *renderer);

/* See scan_memory(). Only after renderer_estimate() or renderer_step(). */
struct read_memory renderer_memory(const struct renderer *renderer, uint64_t row);

/* Unpins all that it can while keeping its place. */
void renderer_pause(struct renderer *renderer);
