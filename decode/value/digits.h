/*
 * Decimal digits, one value to a lane. For kernels only.
 *
 * A number is first cut into groups, each below 10^8. A group is then spelt as a word: eight
 * bytes of 0 to 9, in the order of reading. A value's words go to a slot of fixed size, and its
 * cell is the part of the slot that counts, so nothing ever moves by a varying distance.
 */
#pragma once

#include "value/chunk.h"
#include "value/lanes.h"

#define WORD_DIGITS 8
#define GROUP_LIMIT 100000000
#define MAX_WORDS 4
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

static ALWAYS_INLINE lane_bytes bytes_select(lane_bytes mask, lane_bytes chosen,
                                             lane_bytes otherwise)
{
    return (mask & chosen) | (~mask & otherwise);
}

/* The position in its slot of each byte of a word. */
static ALWAYS_INLINE lane_bytes digits_positions(int word)
{
    return (lane_bytes)lanes_of(0x0706050403020100 + EVERY_BYTE * WORD_DIGITS * word);
}

/* Puts a point before the last `fraction` characters. Those before it move up, losing the first. */
static ALWAYS_INLINE void digits_insert_point(lanes *words, int count, lanes fraction)
{
    lane_bytes point = lanes_spread_byte(WORD_DIGITS * count - 1 - fraction);
    for (int i = 0; i < count; i++) {
        lanes moved = lanes_shift_in_byte(words[i], words[MIN(i + 1, count - 1)]);
        lane_bytes positions = digits_positions(i);
        lane_bytes text = bytes_select(positions < point, (lane_bytes)moved, (lane_bytes)words[i]);
        words[i] = (lanes)bytes_select(positions == point, (lane_bytes){0} + '.', text);
    }
}

/*
 * Puts a minus before the last `size` characters, for the cells of negative values to take in.
 * No size is below `least_size`.
 */
static ALWAYS_INLINE void digits_put_minus(lanes *words, int count, lanes size, int least_size)
{
    lane_bytes minus = lanes_spread_byte(WORD_DIGITS * count - 1 - size);
    for (int i = 0; i < count - least_size / WORD_DIGITS; i++)
        words[i] = (lanes)bytes_select(digits_positions(i) == minus, (lane_bytes){0} + '-',
                                       (lane_bytes)words[i]);
}

/* Room for a chunk's text, rounded up to whole vectors. NULL on failure. */
static inline uint8_t *slots_new(const struct chunk *chunk, size_t slot_size)
{
    return arena_alloc(chunk->arena, lanes_round_up(chunk->count), slot_size);
}

/* Fills LANES slots with `count` words each. Only slots of MAX_WORDS may have room to spare. */
static ALWAYS_INLINE void slots_store(uint8_t *slots, size_t slot_size, const lanes *words,
                                      int count)
{
    lanes rows[MAX_WORDS];
    if (count == 1) {
        lanes_store(slots, words[0]);
    } else if (count == 2) {
        lanes_zip(words[0], words[1], rows);
        lanes_store(slots, rows[0]);
        lanes_store(slots + sizeof(lanes), rows[1]);
    } else {
        /* Three words go as four: the next slot, or the SLACK, takes the one too many. */
        lanes even[2];
        lanes odd[2];
        lanes_zip(words[0], words[2], even);
        lanes_zip(words[1], words[count - 1], odd);
        lanes_zip(even[0], odd[0], rows);
        lanes_zip(even[1], odd[1], rows + 2);
        const size_t row_size = sizeof(uint64_t[MAX_WORDS]);
        for (size_t i = 0; i < LANES; i++)
            memcpy(slots + i * slot_size, (const uint8_t *)rows + i * row_size, row_size);
    }
}

/* Sets LANES cells, or the `left` that remain, to `size` bytes from `start` in their slots. */
static ALWAYS_INLINE void cells_store(struct span *cells, size_t left, const uint8_t *slots,
                                      size_t slot_size, lanes start, lanes size)
{
    lanes data = (int64_t)(uintptr_t)slots + lanes_index() * (int64_t)slot_size + start;
    lanes spans[2];
    lanes_zip(data, size, spans);
    if (LIKELY(left >= LANES)) {
        lanes_store(cells, spans[0]);
        lanes_store(cells + LANES / 2, spans[1]);
    } else {
        lanes last[2] = {spans[0], spans[1]};
        memcpy(cells, last, left * sizeof *cells);
    }
}

/* Sets LANES sizes, or the `left` that remain. */
static ALWAYS_INLINE void sizes_store(uint32_t *sizes, size_t left, lanes size)
{
    uint32_t last[LANES];
    lanes_store_u32(LIKELY(left >= LANES) ? sizes : last, size);
    if (UNLIKELY(left < LANES))
        memcpy(sizes, last, left * sizeof *sizes);
}

/* A big-endian two's complement integer of 1 to 8 bytes, as decimals are stored. */
static ALWAYS_INLINE int64_t load_big_endian(const uint8_t *bytes, size_t size)
{
    return (int64_t)__builtin_bswap64(load_u64(bytes, 0)) >> (64 - 8 * size);
}
