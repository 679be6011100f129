/* Binary search. */
#pragma once

#include "base/span.h"

/* How many of `count` rising numbers, `stride` bytes apart from `first` on, are below `limit`. */
static inline size_t count_below_strided(const uint64_t *first, size_t stride, size_t count,
                                         uint64_t limit)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (load_u64((const uint8_t *)first + middle * stride, 0) < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline size_t count_below(const uint64_t *numbers, size_t count, uint64_t limit)
{
    return count_below_strided(numbers, sizeof *numbers, count, limit);
}
