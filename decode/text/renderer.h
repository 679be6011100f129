/* Turns rows of one part into text, or into its length. One thread uses a renderer at a time. */
#pragma once

#include "table/scan.h"
#include "text/layout.h"

/* What the rows since the last renderer_clear() came to. */
struct tally {
    uint64_t first_row; /* the positions in the file that they lie between */
    uint64_t end_row;
    uint64_t rows;
    uint64_t bytes;
    uint64_t costly_bytes; /* of those, the ones that are about as slow to measure as to write */
    uint64_t scanned_rows; /* also those that filters dropped one by one */
    uint64_t page_bytes;   /* that were added to the cache */
    struct column_tally *columns;
};

struct renderer {
    const struct style *style;
    struct cache *cache;
    struct part part;
    struct layout layout;
    struct tally tally;
    enum pace pace; /* set it at will */

    /* Private. */
    struct scan *scan; /* NULL until rows are read */
    struct dictionary_text *dictionaries;
    struct buffer *out;
};

/* Opens part `index` of a prepared table, which must outlive the renderer. Reads no page. */
MUST_CHECK enum status renderer_new(struct table *table, size_t index, const struct style *style,
                                    struct renderer **renderer, struct error *error);
void renderer_free(struct renderer *renderer);

MUST_CHECK enum status renderer_estimate(struct renderer *renderer, uint64_t row,
                                         struct row_estimate *estimate, struct error *error);

/*
 * Adds a batch from `*row` on to the tally, and to `out` unless that is NULL, and moves `*row`
 * past it. Clear the tally before it reaches 2 GB.
 */
MUST_CHECK enum status renderer_step(struct renderer *renderer, uint64_t *row, uint64_t end,
                                     struct buffer *out, struct error *error);

void renderer_clear(struct renderer *renderer);

/* See scan_working_bytes(). */
size_t renderer_working_bytes(const struct renderer *renderer);

/* Unpins all that it can while keeping its place. */
void renderer_pause(struct renderer *renderer);
