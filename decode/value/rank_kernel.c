/*
 * Common types are ranked at their own width, so that the loops vectorise. A rank lies in a range
 * if its distance above the low end is small, and wrapping makes that so for either signedness.
 */
#include "value/rank_kernel.h"

#include "base/compiler.h"

#define DEFINE_TEST(name, word, load, sign_bit)                                                    \
    static ALWAYS_INLINE void name(bool is_float, struct rank_range range, bool opposite,          \
                                   const uint8_t *restrict values, size_t count,                   \
                                   uint8_t *restrict out)                                          \
    {                                                                                              \
        word low = (word)range.low;                                                                \
        word reach = (word)range.high - low;                                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            word bits = load(values, i);                                                           \
            word rank = is_float && bits >= (sign_bit) ? (sign_bit)-bits : bits;                   \
            out[i] = (rank - low <= reach) != opposite;                                            \
        }                                                                                          \
    }
DEFINE_TEST(test_32, uint32_t, load_u32, (uint32_t)1 << 31)
DEFINE_TEST(test_64, uint64_t, load_u64, (uint64_t)1 << 63)

static void test_short_decimals(size_t width, struct rank_range range, bool opposite,
                                const uint8_t *restrict values, size_t count, uint8_t *restrict out)
{
    uint64_t low = (uint64_t)range.low;
    uint64_t reach = (uint64_t)range.high - low;
    for (size_t i = 0; i < count; i++) {
        int64_t rank = load_big_endian(values + i * width, width);
        out[i] = ((uint64_t)rank - low <= reach) != opposite;
    }
}

static void test_others(struct type type, struct rank_range range, bool opposite,
                        const uint8_t *restrict values, size_t count, uint8_t *restrict out)
{
    size_t width = type_width(&type);
    unsigned __int128 low = (unsigned __int128)range.low;
    unsigned __int128 reach = (unsigned __int128)range.high - low;
    for (size_t i = 0; i < count; i++)
        out[i] = ((unsigned __int128)rank_of(&type, values + i * width) - low <= reach) != opposite;
}

static void test(const struct type *type, struct rank_range range, bool opposite,
                 const uint8_t *values, size_t count, uint8_t *out)
{
    if (type->physical == PHYSICAL_INT32)
        test_32(false, range, opposite, values, count, out);
    else if (type->physical == PHYSICAL_FLOAT)
        test_32(true, range, opposite, values, count, out);
    else if (type->physical == PHYSICAL_INT64)
        test_64(false, range, opposite, values, count, out);
    else if (type->physical == PHYSICAL_DOUBLE)
        test_64(true, range, opposite, values, count, out);
    else if (type->kind == TYPE_DECIMAL && type->length <= sizeof(uint64_t))
        test_short_decimals(type->length, range, opposite, values, count, out);
    else
        test_others(*type, range, opposite, values, count, out);
}

KERNEL_DEFINE(rank_kernels) = {test};
