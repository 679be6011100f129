#include "value/join_kernel.h"

#include "base/compiler.h"

/* Most cells fit one move. What a move writes too much, the next one overwrites. */
#define SHORT_CELL_BYTES 32

static ALWAYS_INLINE uint8_t *put_cell(uint8_t *restrict out, struct span cell)
{
    memcpy(out, cell.data, SHORT_CELL_BYTES);
    if (UNLIKELY(cell.size > SHORT_CELL_BYTES)) {
        for (size_t at = SHORT_CELL_BYTES; at < cell.size; at += SLACK)
            memcpy(out + at, cell.data + at, SLACK);
    }
    return out + cell.size;
}

static void join(const struct lane *restrict lanes, size_t lane_count, size_t rows,
                 uint8_t *restrict out, const uint8_t **restrict starts)
{
    for (size_t row = 0; row < rows; row++) {
        if (starts)
            starts[row] = out;
        for (const struct lane *lane = lanes; lane < lanes + lane_count; lane++) {
            out = put_cell(out, lane->cells[lane->slots[row]]);
            memcpy(out, lane->glue, LANE_GLUE_BYTES);
            out += lane->glue_size;
        }
    }
    if (starts)
        starts[rows] = out;
}

static uint64_t cell_bytes(const struct span *cells, const uint32_t *slots, size_t rows)
{
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += cells[slots ? slots[row] : row].size;
    return total;
}

static uint64_t sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows)
{
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += sizes[slots ? slots[row] : row];
    return total;
}

KERNEL_DEFINE(join_kernels) = {join, cell_bytes, sum_sizes};
