/* The text of temporal values one at a time: the parts and the rare cases of time_kernel.c. */
#pragma once

#include "value/calendar.h"
#include "value/scalar/chunk.h"
#include "value/scalar/digits.h"

#define TIME_OFFSET_LONGEST (sizeof "+00:09:21" - 1)
#define TIME_TEXT_LONGEST 48 /* +292278994-08-17 07:12:55.807+00:09:21, with room to work */

static inline bool time_has_offset(const struct type *type)
{
    return type->kind == TYPE_TIMESTAMP && type->utc;
}

/* The point and the digits after it, less trailing zeros. Loops over this can be vectorised. */
static ALWAYS_INLINE uint32_t time_fraction_size(uint32_t nanos)
{
    /*
     * Multiplying by the inverse of 5, modulo 2^32, divides the multiples of 5 and leaves all other
     * numbers above those quotients. Rotating does the same for 2.
     */
    const uint32_t inverse_of_5 = 0xcccccccd;
    uint32_t size = nanos ? 1 + NANO_DIGITS : NANO_DIGITS - 1;
    uint32_t largest_quotient = UINT32_MAX;
#pragma GCC unroll 8
    for (unsigned zeros = 1; zeros < NANO_DIGITS; zeros++) {
        nanos *= inverse_of_5;
        largest_quotient /= 10;
        size -= (nanos >> zeros | nanos << (32 - zeros)) <= largest_quotient;
    }
    return size;
}

static ALWAYS_INLINE uint32_t time_offset_size(int32_t offset)
{
    return offset % SECONDS_PER_MINUTE ? TIME_OFFSET_LONGEST : sizeof "+01:00" - 1;
}

/* `fewest_digits` is 1 to 9. Returns the end of the text. */
static ALWAYS_INLINE uint8_t *time_put_number(uint8_t *out, uint64_t number, int fewest_digits)
{
    if (LIKELY(number < powers_of_ten[fewest_digits])) {
        /* With a constant count, this loop is unrolled and its divisions run side by side. */
        for (int i = 0; i < fewest_digits; i++)
            out[i] = (uint8_t)('0' + (uint32_t)number /
                                         (uint32_t)powers_of_ten[fewest_digits - 1 - i] % 10);
        return out + fewest_digits;
    }
    int digits = digits_count(number);
    for (int i = digits; i--; number /= 10)
        out[i] = (uint8_t)('0' + number % 10);
    return out + digits;
}

static ALWAYS_INLINE uint8_t *time_put_field(uint8_t *out, char before, uint64_t number,
                                             int fewest_digits)
{
    *out = (uint8_t)before;
    return time_put_number(out + 1, number, fewest_digits);
}

/* Needs room for TIME_OFFSET_LONGEST bytes. Returns the end of the text. */
uint8_t *time_put_offset(uint8_t *out, int32_t offset);

/*
 * Value `index`, which is a DATE or TIMESTAMP outside the years 0000 to 9999 or infinite, or a TIME
 * outside the day. `out` has room for TIME_TEXT_LONGEST bytes.
 */
struct span time_write_far(const struct scalar_chunk *chunk, size_t index, uint8_t *out);

MUST_CHECK enum status time_write_intervals(const struct scalar_chunk *chunk, struct span *cells);
