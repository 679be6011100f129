/* The loops of value/join.h. */
#pragma once

#include "base/compiler.h"
#include "base/cpu.h"
#include "value/join.h"

/* Squeezing takes this many bytes at a time. */
#define SQUEEZE_BYTES 256

/* A column's place in each row of a grid. */
struct grid_column {
    uint8_t *first;
    size_t stride;
    size_t width; /* a multiple of WORD_BYTES */
    uint8_t glue; /* follows each cell; 0 for none */
};

/* Columns are told apart by the bits of a word. */
#define MARKS_PER_WORD 64

/* A row in which every column that has nulls is null, and every other is empty. */
struct blank_row {
    struct span text;
    const uint32_t *edges; /* where each column's cell starts and ends in it */
};

static ALWAYS_INLINE struct span column_cell(const struct column_text *column, size_t slot)
{
    return column->cells ? column->cells[slot]
                         : (struct span){column->padded + slot * column->padded_width,
                                         column->padded_sizes[slot]};
}

struct join_kernels {
    struct column_text (*column)(const struct span *cells, const uint32_t *slots, size_t rows);
    uint64_t (*sum_sizes)(const uint32_t *sizes, const uint32_t *slots, size_t rows);
    uint64_t (*sum_short_sizes)(const uint8_t *sizes, const uint32_t *slots, size_t rows);
    /* Puts the cells of `rows` rows from `first_row` into a grid, padded with NULs. */
    void (*fill)(const struct column_text *column, size_t first_row, size_t rows,
                 const struct grid_column *place);
    /* Copies a multiple of SQUEEZE_BYTES without the padding, and returns the end of the copy. */
    uint8_t *(*squeeze)(const uint8_t *grid, size_t size, uint8_t *out);
    /* Copies the blank row around each row's values, for one column or more. `marks` is room for a
     * bit for each cell. */
    void (*copy_rows)(const struct column_text *columns, size_t count, size_t rows,
                      const struct blank_row *blank, uint64_t *marks, uint8_t *out);
    /* See join_rows(). */
    void (*find_starts)(const struct column_text *columns, size_t count, size_t rows,
                        uint32_t glue_bytes, uint32_t *starts);
    void (*enclose)(struct span before, struct span after, struct span *cells, size_t count,
                    uint8_t *out);
    void (*interleave)(const uint8_t *text, size_t *offsets, size_t count, size_t rows,
                       struct span row_end, uint8_t *out);
};
KERNEL_DECLARE(join_kernels);
