/*
 * Decimal digits, one value to a lane.
 *
 * A number is first cut into groups, each below 10^8. A group is then spelt as a word: eight
 * bytes of 0 to 9, in the order of reading.
 */
#pragma once

#include "value/scalar/lanes.h"

#define WORD_DIGITS 8
#define GROUP_LIMIT 100000000
#define ASCII_ZEROS ('0' * EVERY_BYTE)
#define UINT64_DIGITS 20

static const uint64_t powers_of_ten[UINT64_DIGITS] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
    10000000000000000000U,
};

/* Zero has no digits. */
static inline int digits_count(uint64_t value)
{
    /* 1233 / 4096 is just under log10(2). */
    int at_least = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return at_least + (value >= powers_of_ten[at_least]);
}

/* The text of a decimal with this many digits, less its sign. At least one is before the point. */
static ALWAYS_INLINE lanes digits_decimal_size(lanes digits, int scale)
{
    return lanes_max(digits, lanes_of(scale + 1)) + (scale > 0);
}

/* The digits of each value, which are at most `most`. Counts below `fewest` may be raised to it. */
static ALWAYS_INLINE lanes digits_count_lanes(unsigned_lanes value, int fewest, int most)
{
#if LANES == 8
    /* As digits_count(), with the powers in registers. */
    lanes bits = 64 - (lanes)_mm512_lzcnt_epi64((x86_vector)value);
    lanes at_least = lanes_shift_right(lanes_multiply(bits, 1233), 12);
    x86_vector power =
        _mm512_permutex2var_epi64((x86_vector)lanes_load(powers_of_ten), (x86_vector)at_least,
                                  (x86_vector)lanes_load(powers_of_ten + LANES));
    if (most >= 2 * LANES)
        power = (x86_vector)lanes_select(
            at_least >= 2 * LANES,
            (lanes)_mm512_permutexvar_epi64((x86_vector)(at_least - 12),
                                            (x86_vector)lanes_load(powers_of_ten + 12)),
            (lanes)power);
    (void)fewest;
    return at_least - (value >= (unsigned_lanes)power);
#else
    lanes count = lanes_of(fewest);
    for (int digits = fewest; digits < most; digits++)
        count -= ((lanes)value ^ INT64_MIN) >
                 (int64_t)((powers_of_ten[digits] - 1) ^ (uint64_t)INT64_MIN);
    return count;
#endif
}

/*
 * Divides by 10^exponent, leaving the remainder in `value`. The 32 bits from `shift` on, times
 * a reciprocal, give the quotient or one less. That holds while 2^shift is well below the divisor
 * and the quotient is well below 2^32.
 */
static ALWAYS_INLINE lanes digits_divide(unsigned_lanes *value, int exponent, int shift)
{
    uint64_t divisor = powers_of_ten[exponent];
    uint32_t reciprocal = (uint32_t)(((unsigned __int128)1 << (shift + 32)) / divisor);
    lanes quotient = lanes_shift_right(lanes_multiply((lanes)(*value >> shift), reciprocal), 32);
    *value -= divisor <= UINT32_MAX ? (unsigned_lanes)lanes_multiply(quotient, (uint32_t)divisor)
                                    : (unsigned_lanes)quotient * divisor;
    lanes one_short = (lanes)*value >= (int64_t)divisor;
    *value -= (unsigned_lanes)one_short & divisor;
    return quotient - one_short;
}

/* Cuts values that have no more digits than `count` groups hold, which is 1 to 3. */
static ALWAYS_INLINE void digits_group(unsigned_lanes value, lanes *groups, int count)
{
    if (count > 2)
        groups[count - 3] = digits_divide(&value, 2 * WORD_DIGITS, 32);
    if (count > 1)
        groups[count - 2] = digits_divide(&value, WORD_DIGITS, 25);
    groups[count - 1] = (lanes)value;
}

/* Halves each group three times, by reciprocals, putting the quotient before the remainder. */
static ALWAYS_INLINE lanes digits_spell(lanes group)
{
    lanes high = lanes_shift_right(lanes_multiply(group, (1ULL << 40) / 10000 + 1), 40);
    lanes low = (lanes)((unsigned_lanes)group - (unsigned_lanes)lanes_multiply(high, 10000));
    lane_quarters fours = (lane_quarters)(high | lanes_shift_left(low, 32));

    lane_quarters hundreds = quarters_multiply_high(fours, (1 << 19) / 100 + 1) >> 3;
    lane_quarters rest = fours - hundreds * (lane_quarters)lanes_of(100LL << 32 | 100);
    lane_quarters twos = hundreds | (lane_quarters)lanes_shift_left((lanes)rest, 16);

    /* The low half of a product with a tenth is the last digit in tenths. */
    const uint16_t tenth = (1 << 16) / 10 + 1;
    lane_quarters ones = quarters_multiply_high(twos * tenth, 10 << 8) & 0xff00;
    return (lanes)(quarters_multiply_high(twos, tenth) | ones);
}

static ALWAYS_INLINE byte_vector bytes_select(byte_vector mask, byte_vector chosen,
                                              byte_vector otherwise)
{
    return (mask & chosen) | (~mask & otherwise);
}

/* The position in its slot of each byte of a word. */
static ALWAYS_INLINE byte_vector digits_positions(int word)
{
    return (byte_vector)lanes_of(0x0706050403020100 + EVERY_BYTE * WORD_DIGITS * word);
}

/* Puts a point before the last `fraction` characters. Those before it move up, losing the first. */
static ALWAYS_INLINE void digits_insert_point(lanes *words, int count, lanes fraction)
{
    byte_vector point = lanes_spread_byte(WORD_DIGITS * count - 1 - fraction);
    for (int i = 0; i < count; i++) {
        lanes moved = lanes_shift_in_byte(words[i], words[MIN(i + 1, count - 1)]);
        byte_vector positions = digits_positions(i);
        byte_vector text =
            bytes_select(positions < point, (byte_vector)moved, (byte_vector)words[i]);
        words[i] = (lanes)bytes_select(positions == point, bytes_splat('.'), text);
    }
}

/*
 * Puts a minus before the last `size` characters, for the cells of negative values to take in.
 * No size is below `least_size`.
 */
static ALWAYS_INLINE void digits_put_minus(lanes *words, int count, lanes size, int least_size)
{
    byte_vector minus = lanes_spread_byte(WORD_DIGITS * count - 1 - size);
    for (int i = 0; i < count - least_size / WORD_DIGITS; i++)
        words[i] = (lanes)bytes_select(digits_positions(i) == minus, bytes_splat('-'),
                                       (byte_vector)words[i]);
}
