/* The loop that compares values with a literal. */
#pragma once

#include "base/cpu.h"
#include "value/rank.h"

struct rank_kernels {
    /* rank_test(), for a range that is not empty. */
    void (*test)(const struct type *type, struct rank_range range, bool opposite,
                 const uint8_t *values, size_t count, uint8_t *out);
};
KERNEL_DECLARE(rank_kernels);
