/* Rows of text from columns of cells: the last stage of every dialect, and of nested JSON. */
#pragma once

#include "base/arena.h"

/* The text of a vector. The cell after the last entry's is the text of null. */
struct column_text {
    const struct span *cells; /* NULL if only lengths were asked for */
    const uint32_t *slots;    /* as in struct vector */
};

/* The length of all the cells that `rows` slots pick, given each cell or each cell's length. */
uint64_t join_cell_bytes(const struct span *cells, const uint32_t *slots, size_t rows);
uint64_t join_sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows);

/*
 * Writes each row as glue[0], cell, glue[1], ... cell, glue[count]. Cells, glue and `out` need
 * SLACK. Unless it is NULL, starts[i] gets where row i starts, for i up to and including `rows`.
 */
MUST_CHECK enum status join_rows(const struct column_text *columns, const struct span *glue,
                                 size_t count, size_t rows, struct arena *arena, uint8_t *out,
                                 const uint8_t **starts, struct error *error);
