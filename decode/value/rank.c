#include "value/rank.h"

#include "value/rank_kernel.h"

#define HALF_INFINITY_BITS 0x7c00
#define FLOAT_INFINITY_BITS 0x7f800000
#define DOUBLE_INFINITY_BITS 0x7ff0000000000000

bool rank_exists(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_FLOAT:
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_PERIOD:
        return true;
    case TYPE_INTERVAL:
        return type->physical == PHYSICAL_INT32;
    case TYPE_DECIMAL:
        return type->physical != PHYSICAL_BYTE_ARRAY && type_width(type) >= 1 &&
               type_width(type) <= sizeof(rank_t);
    default:
        return false;
    }
}

struct rank_range rank_limits(const struct type *type)
{
    size_t width = type_width(type);
    rank_t most = (rank_t)(((unsigned __int128)1 << (8 * width - 1)) - 1);
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return (struct rank_range){0, 1};
    case TYPE_UNSIGNED:
        return (struct rank_range){0, 2 * most + 1};
    case TYPE_FLOAT:
        most = width == sizeof(double)  ? DOUBLE_INFINITY_BITS
               : width == sizeof(float) ? FLOAT_INFINITY_BITS
                                        : HALF_INFINITY_BITS;
        return (struct rank_range){-most, most};
    default:
        return (struct rank_range){-most - 1, most};
    }
}

struct ranked_value rank_to_value(const struct type *type, rank_t rank)
{
    size_t width = type_width(type);
    if (type->kind == TYPE_FLOAT && rank < 0)
        rank = -rank | (rank_t)1 << (8 * width - 1);
    bool big_endian = type->kind == TYPE_DECIMAL && type->physical == PHYSICAL_FIXED;
    struct ranked_value value = {0};
    for (size_t i = 0; i < width; i++)
        value.bytes[big_endian ? width - 1 - i : i] = (uint8_t)(rank >> 8 * i);
    return value;
}

void rank_test(const struct type *type, struct rank_range range, bool opposite, const void *values,
               size_t count, uint8_t *out)
{
    if (range.high < range.low)
        memset(out, opposite, count);
    else
        KERNEL(rank_kernels)->test(type, range, opposite, values, count, out);
}
