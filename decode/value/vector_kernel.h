/* The loops over slots. */
#pragma once

#include "base/cpu.h"
#include "base/span.h"

struct vector_kernels {
    /* out[i] = values[picks[i]], for values of `width` bytes. */
    void (*gather)(const void *values, size_t width, const uint32_t *picks, size_t count,
                   void *out);
    /* out[i] = first + i. */
    void (*count_up)(uint32_t first, size_t count, uint32_t *out);
    size_t (*count_equal)(const uint32_t *slots, size_t count, uint32_t slot);
    uint32_t (*largest)(const uint32_t *slots, size_t count);
};
KERNEL_DECLARE(vector_kernels);
