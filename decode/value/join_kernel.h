/* The loops of value/join.h. */
#pragma once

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

struct join_kernels {
    struct column_text (*column)(const struct span *cells, const uint32_t *slots, size_t rows);
    uint64_t (*sum_sizes)(const uint32_t *sizes, const uint32_t *slots, size_t rows);
    uint64_t (*sum_short_sizes)(const uint8_t *sizes, const uint32_t *slots, size_t rows);
    /* Puts the cells of `rows` rows from `first_row` into a grid, padded with NULs. */
    void (*fill)(const struct column_text *column, size_t first_row, size_t rows,
                 const struct grid_column *place);
    /* Copies a multiple of SQUEEZE_BYTES without the padding, and returns the end of the copy. */
    uint8_t *(*squeeze)(const uint8_t *grid, size_t size, uint8_t *out);
    void (*copy_rows)(const struct column_text *columns, const struct span *glue, size_t count,
                      size_t rows, uint8_t *out);
    void (*enclose)(struct span before, struct span after, struct span *cells, size_t count,
                    uint8_t *out);
};
KERNEL_DECLARE(join_kernels);
