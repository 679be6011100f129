#include "value/vector_kernel.h"

#include "base/compiler.h"

static ALWAYS_INLINE void gather_width(const uint8_t *restrict values, size_t width,
                                       const uint32_t *restrict picks, size_t count,
                                       uint8_t *restrict out)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, values + picks[i] * width, width);
}

static void gather(const void *values, size_t width, const uint32_t *picks, size_t count, void *out)
{
    /* A constant width makes each copy one move. Odd widths copy too much, in order, into SLACK. */
    if (width == 4) {
        gather_width(values, 4, picks, count, out);
    } else if (width == 8) {
        gather_width(values, 8, picks, count, out);
    } else if (width == 16) {
        gather_width(values, 16, picks, count, out);
    } else if (width < 16) {
        for (size_t i = 0; i < count; i++)
            memmove((uint8_t *)out + i * width, (const uint8_t *)values + picks[i] * width, 16);
    } else {
        gather_width(values, width, picks, count, out);
    }
}

static void count_up(uint32_t first, size_t count, uint32_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = first++;
}

static size_t count_equal(const uint32_t *slots, size_t count, uint32_t slot)
{
    uint32_t matches = 0;
    for (size_t i = 0; i < count; i++)
        matches += slots[i] == slot;
    return matches;
}

static uint32_t largest(const uint32_t *slots, size_t count)
{
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, slots[i]);
    return most;
}

KERNEL_DEFINE(vector_kernels) = {gather, count_up, count_equal, largest};
