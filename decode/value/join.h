/* Rows of text from columns of cells: the last stage of every dialect, and of nested JSON. */
#pragma once

#include "base/arena.h"

/* The text of a vector's rows. Cells hold no NUL, and have SLACK behind them. */
struct column_text {
    const struct span *cells;
    const uint32_t *slots; /* as in struct vector */
    uint64_t bytes;        /* in all rows */
    size_t longest;        /* no row's cell is longer */
    size_t nulls;       /* optional: how many rows have `null_slot`, so that they can be skipped */
    uint32_t null_slot; /* the last cell */
    /* Set by join_pad(). `cells` may then be NULL, unless `starts` is asked for. */
    const uint8_t *padded;
    const uint8_t *padded_sizes;
    size_t padded_width;
};

struct column_text join_column(const struct span *cells, const uint32_t *slots, size_t rows);

/* The sum of the lengths that `rows` slots pick. */
uint64_t join_sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows);
uint64_t join_sum_short_sizes(const uint8_t *sizes, const uint32_t *slots, size_t rows);

#define WORD_BYTES 8

#define LONGEST_PADDED_CELL (SLACK - 1)

/*
 * Lays out `count` cells that many rows share once, as join_rows() wants them. None may be longer
 * than the column's `longest`, nor that than LONGEST_PADDED_CELL.
 */
size_t join_pad_bytes(const struct column_text *column, size_t count, struct span glue_after);
void join_pad(struct column_text *column, size_t count, struct span glue_after, uint8_t *memory);

/*
 * Writes each row as glue[0], cell, glue[1], ... cell, glue[count]. Glue and `out` need SLACK.
 * It may pad columns. Unless it is NULL, starts[i] gets the offset of row i, for i up to and
 * including `rows`.
 */
MUST_CHECK enum status join_rows(struct column_text *columns, const struct span *glue, size_t count,
                                 size_t rows, struct arena *arena, uint8_t *out, uint32_t *starts,
                                 struct error *error);

/* Replaces each cell by a copy in `arena` between two pieces of glue of at most WORD_BYTES. */
MUST_CHECK enum status join_enclose(struct span before, struct span after, struct span *cells,
                                    size_t count, struct arena *arena, struct error *error);

/* Ends each row of a strip of columns. It is never part of UTF-8, so no text holds it. */
#define STRIP_END 0xff

/*
 * Writes each row as its piece of each strip, and then `row_end`. Strip i starts at offsets[i] in
 * `text`, and that moves on. `text`, `row_end` and `out` need SLACK.
 */
void join_strips(const uint8_t *text, size_t *offsets, size_t count, size_t rows,
                 struct span row_end, uint8_t *out);
