/* The loops of value/join.h. */
#pragma once

#include "base/cpu.h"
#include "base/span.h"

#define LANE_GLUE_BYTES 16

/* A cell of each row and the short text after it. */
struct lane {
    const struct span *cells;
    const uint32_t *slots;
    size_t glue_size;
    uint8_t glue[LANE_GLUE_BYTES];
};

struct join_kernels {
    void (*rows)(const struct lane *lanes, size_t lane_count, size_t rows, uint8_t *out,
                 const uint8_t **starts);
    uint64_t (*cell_bytes)(const struct span *cells, const uint32_t *slots, size_t rows);
    uint64_t (*sum_sizes)(const uint32_t *sizes, const uint32_t *slots, size_t rows);
};
KERNEL_DECLARE(join_kernels);
