/*
 * A value's rank is an integer that sorts as the value does, so one test on a range of ranks
 * serves every comparison of booleans, numbers and times.
 *
 * It is the stored integer where there is one, and nanoseconds for INT96. For a float it is the
 * magnitude's bits with the float's sign: both zeros are 0, and NaNs lie beyond the infinities.
 */
#pragma once

#include "value/calendar.h"

typedef __int128 rank_t;

/* Both ends are included. Empty if `high` is below `low`. */
struct rank_range {
    rank_t low;
    rank_t high;
};

/* Room for a value of any type that has ranks. */
struct ranked_value {
    uint8_t bytes[sizeof(rank_t) + SLACK];
};

bool rank_exists(const struct type *type);

/* The ranks of all the type's values but NaN. */
struct rank_range rank_limits(const struct type *type);

/* The value of a rank within the limits; zero for both zeros. Not for INT96. */
struct ranked_value rank_to_value(const struct type *type, rank_t rank);

/* The rank of the value at `bytes`, which have SLACK behind them. */
static inline rank_t rank_of(const struct type *type, const uint8_t *bytes)
{
    size_t width = type_width(type);
    if (type->physical == PHYSICAL_INT96) {
        struct instant instant = instant_from_int96(bytes);
        return (rank_t)instant.seconds * NANOS_PER_SECOND + instant.nanos;
    }
    if (type->kind == TYPE_DECIMAL && type->physical == PHYSICAL_FIXED) {
        unsigned __int128 high = __builtin_bswap64(load_u64(bytes, 0));
        return (rank_t)(high << 64 | __builtin_bswap64(load_u64(bytes, 1))) >> (128 - 8 * width);
    }

    size_t unused_bits = 64 - 8 * width;
    uint64_t bits = load_u64(bytes, 0) << unused_bits;
    if (type->kind == TYPE_UNSIGNED)
        return bits >> unused_bits;
    if (type->kind != TYPE_FLOAT)
        return (int64_t)bits >> unused_bits;
    rank_t magnitude = (bits & INT64_MAX) >> unused_bits;
    return (int64_t)bits < 0 ? -magnitude : magnitude;
}

/* The same for one value with no SLACK, such as a bound in statistics. */
static inline rank_t rank_of_span(const struct type *type, struct span bytes)
{
    struct ranked_value value = {0};
    memcpy(value.bytes, bytes.data, bytes.size);
    return rank_of(type, value.bytes);
}

static inline bool rank_is_within(rank_t rank, struct rank_range range)
{
    return range.low <= rank && rank <= range.high;
}

/* Sets out[i] to whether value i lies in `range`, or the opposite. `range` is within limits. */
void rank_test(const struct type *type, struct rank_range range, bool opposite, const void *values,
               size_t count, uint8_t *out);
