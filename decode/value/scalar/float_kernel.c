/*
 * FLOAT16, FLOAT and DOUBLE, with the fewest digits that read back the same.
 *
 * The method of value/scalar/shortest.h runs here on whole vectors, in floating point. A value that
 * comes too close to a boundary for that precision is handed to the exact version.
 */
#include "value/scalar/digits.h"
#include "value/scalar/reals.h"
#include "value/scalar/shortest.h"
#include "value/scalar/slots.h"

/* As in Python's repr, there is no exponent from 0.0001 up to 1e+16. */
#define MIN_PLAIN_EXPONENT (-4)
#define MAX_PLAIN_EXPONENT 15

#define FLOAT_WORDS 3
#define LONGEST_TEXT 24 /* -1.2345678901234567e-308 */

struct float_format {
    int size; /* in bytes */
    int fraction_bits;
    int fewest_digits; /* of a normal value, counted in units of 10^k */
    int most_digits;
    int words;
    int least_exact_k; /* from here to -1, values are normal and estimate() is exact */
    double tolerance;  /* far more than it can be off by elsewhere */
};

/*
 * For k < 0, a step is 5^(-k-1) times a power of two. The exact range is where all that estimate()
 * makes of it fits 53 bits. Ties, such as 0.125 to two places, are common there.
 */
static const struct float_format halves = {.size = 2,
                                           .fraction_bits = 10,
                                           .fewest_digits = 4,
                                           .most_digits = 5,
                                           .words = 2,
                                           .least_exact_k = -7,
                                           .tolerance = 0x1p-24};
static const struct float_format singles = {.size = 4,
                                            .fraction_bits = 23,
                                            .fewest_digits = 7,
                                            .most_digits = 9,
                                            .words = 2,
                                            .least_exact_k = -13,
                                            .tolerance = 0x1p-24};
static const struct float_format doubles = {.size = 8,
                                            .fraction_bits = 52,
                                            .fewest_digits = 16,
                                            .most_digits = 17,
                                            .words = 3,
                                            .least_exact_k = -21,
                                            .tolerance = 0x1p-44};

/* Each value of a chunk is (high * 10^8 + low) * 10^k. */
struct decimals {
    int64_t high[CHUNK_VALUES];
    int64_t low[CHUNK_VALUES];
    int64_t k[CHUNK_VALUES];
} LANES_ALIGNED;

/* The values of a chunk that need more work than the others. */
struct picks {
    size_t count;
    uint16_t indexes[CHUNK_VALUES];
};

static ALWAYS_INLINE void pick(struct picks *picks, lanes mask, size_t first, size_t count)
{
    for (unsigned bits = lanes_bits(mask); UNLIKELY(bits); bits &= bits - 1) {
        size_t index = first + (size_t)__builtin_ctz(bits);
        picks->indexes[picks->count] = (uint16_t)index;
        picks->count += index < count;
    }
}

/* The exponent field of infinity and NaN. */
static ALWAYS_INLINE int top_exponent(const struct float_format *format)
{
    return (1 << (8 * format->size - 1 - format->fraction_bits)) - 1;
}

/* A normal value's q is its exponent field less this. */
static ALWAYS_INLINE int exponent_bias(const struct float_format *format)
{
    return top_exponent(format) / 2 + format->fraction_bits;
}

/* The fields of LANES floats. */
struct fields {
    lanes negative; /* 0 or 1 */
    lanes exponent;
    lanes fraction;
};

static ALWAYS_INLINE struct fields fields_at(const struct float_format *format,
                                             const uint8_t *values, size_t index)
{
    const uint8_t *from = values + index * (size_t)format->size;
#define HALF(i) load_u16(from, i)
    lanes bits = format == &doubles   ? lanes_load(from)
                 : format == &singles ? lanes_load_u32(from)
                                      : (lanes){EACH_LANE(HALF)};
#undef HALF
    return (struct fields){
        lanes_shift_right(bits, 8 * format->size - 1),
        lanes_shift_right(bits, format->fraction_bits) & top_exponent(format),
        bits & (((int64_t)1 << format->fraction_bits) - 1),
    };
}

/* The part of each step that `table` holds. Indexes come quicker from memory than from lanes. */
static ALWAYS_INLINE real_lanes steps_at(const struct float_format *format, const double *table,
                                         const uint8_t *values, size_t index)
{
    table += -exponent_bias(format) - SHORTEST_MIN_EXPONENT;
    const uint8_t *tops = values + (index + 1) * (size_t)format->size - sizeof(uint16_t);
    int shift = format->fraction_bits - 8 * (format->size - (int)sizeof(uint16_t));
#define STEP(i)                                                                                    \
    table[load_u16(tops + (i) * (size_t)format->size, 0) >> shift & top_exponent(format)]
    return (real_lanes){EACH_LANE(STEP)};
#undef STEP
}

/* The c of normal values: the fraction becomes the low bits of 2^52, then the hidden bit is set. */
static ALWAYS_INLINE real_lanes significands(const struct float_format *format, lanes fraction)
{
    double hidden_bit = (double)((int64_t)1 << format->fraction_bits);
    return (real_lanes)(fraction | (lanes)reals_splat(0x1p52)) - (0x1p52 - hidden_bit);
}

/* The k that goes with each exponent field. */
static ALWAYS_INLINE lanes decimal_exponents(const struct float_format *format, lanes exponent)
{
    int64_t bias = (int64_t)exponent_bias(format) * LOG10_OF_2;
    return (lanes_multiply(exponent, LOG10_OF_2) - bias) >> LOG10_BITS;
}

/* `low` may be negative, and then borrows from `high`. */
static ALWAYS_INLINE void store_decimals(struct decimals *decimals, size_t index, lanes high,
                                         lanes low, lanes k)
{
    lanes borrow = low < 0;
    lanes_store(decimals->high + index, high + borrow);
    lanes_store(decimals->low + index, low + (borrow & GROUP_LIMIT));
    lanes_store(decimals->k + index, k);
}

/* Sets LANES decimals from `index` on. Returns a mask of those that may be wrong. */
static ALWAYS_INLINE lanes estimate(const struct float_format *format,
                                    const struct shortest_steps *steps, const uint8_t *values,
                                    size_t index, struct decimals *decimals)
{
    /* Zero goes through as 0 * 2^q, with the q of 1.0. */
    struct fields fields = fields_at(format, values, index);
    lanes zero = (fields.exponent | fields.fraction) == 0;
    lanes exponent = fields.exponent | (zero & (top_exponent(format) / 2));
    real_lanes c = (real_lanes)((lanes)significands(format, fields.fraction) & ~zero);
    lanes k = decimal_exponents(format, exponent);
    bool inexact = lanes_bits((k < format->least_exact_k) | (k >= 0));

    /* In units of 10^(k+1), the value is high * 10^7 + rest + error. */
    real_lanes step = steps_at(format, steps->high, values, index);
    real_lanes product = c * step;
    real_lanes error = reals_splat(-0.0); /* the zero that compilers need not add */
    if (format == &doubles)
        error = reals_product_error(c, step, product);
    if (format == &doubles && inexact)
        error += c * steps_at(format, steps->low, values, index);
    struct rounded high = reals_round_product(product, 1e-7);
    real_lanes rest = reals_multiply_add(high.real, -1e7, product);

    /* The nearest whole unit serves if it is within half a step. If not, add one more digit. */
    real_lanes whole = reals_round(rest + error);
    real_lanes offset = rest - whole + error;
    real_lanes distance = reals_absolute(offset);
    struct rounded digit = reals_round_product(offset, 10);
    lanes low = reals_round_product(whole, 10).integer + (digit.integer & (distance > step * 0.5));
    store_decimals(decimals, index, high.integer, low, k);

    /* A power of two has less room below it, which matters unless it is a whole unit itself. */
    lanes lopsided = (fields.fraction == 0) & (distance > format->tolerance);
    if (!inexact)
        return lopsided;
    lanes near_tie = reals_absolute(offset * 10 - digit.real) > 0.5 - format->tolerance;
    lanes near_end = reals_absolute(distance - step * 0.5) < format->tolerance;
    lanes subnormal = exponent == 0;
    return near_tie | near_end | lopsided | subnormal;
}

/* Replaces one doubtful estimate by the exact answer. */
static ALWAYS_INLINE void settle(const struct float_format *format, const uint8_t *values,
                                 size_t index, struct decimals *decimals)
{
    struct fields fields = fields_at(format, values, index);
    int exponent = (int)fields.exponent[0];
    uint64_t c = (uint64_t)fields.fraction[0] | (uint64_t)(exponent > 0) << format->fraction_bits;
    struct shortest shortest = shortest_decimal(c, MAX(exponent, 1) - exponent_bias(format),
                                                fields.fraction[0] == 0 && exponent > 1);
    /* Subnormal values are padded to look like the others. */
    int padding = MAX(format->fewest_digits - digits_count(shortest.digits), 0);
    uint64_t digits = shortest.digits * powers_of_ten[padding];
    decimals->high[index] = (int64_t)(digits / GROUP_LIMIT);
    decimals->low[index] = (int64_t)(digits % GROUP_LIMIT);
    decimals->k[index] = shortest.exponent - padding;
}

static ALWAYS_INLINE void find_decimals(const struct float_format *format, const uint8_t *values,
                                        size_t count, struct decimals *decimals)
{
    const struct shortest_steps *steps = shortest_steps();
    struct picks doubts;
    doubts.count = 0;
    for (size_t i = 0; i < count; i += LANES)
        pick(&doubts, estimate(format, steps, values, i, decimals), i, count);
    for (size_t i = 0; i < doubts.count; i++)
        settle(format, values, doubts.indexes[i], decimals);
}

static ALWAYS_INLINE lanes count_digits(const struct float_format *format, lanes high, lanes low)
{
    lanes count = lanes_of(format->fewest_digits);
    for (int digits = format->fewest_digits; digits < format->most_digits; digits++) {
        if (digits >= WORD_DIGITS)
            count -= high >= (int64_t)powers_of_ten[digits - WORD_DIGITS];
        else
            count -= (high > 0) | (low >= (int64_t)powers_of_ten[digits]);
    }
    return count;
}

/* Spells the digits, of which the first word holds at most one. Returns how many end in zeros. */
static ALWAYS_INLINE lanes spell(const struct float_format *format, lanes high, lanes low,
                                 lanes *words)
{
    words[format->words - 1] = digits_spell(low);
    lanes last = words[format->words - 1];
    lanes zeros = lanes_of(0);
    if (format->words == FLOAT_WORDS) {
        lanes first = lanes_shift_right(lanes_multiply(high, (1ULL << 57) / GROUP_LIMIT + 1), 57);
        words[1] = digits_spell(high - lanes_multiply(first, GROUP_LIMIT));
        last |= words[1] & (low == 0);
        zeros = (low == 0) & WORD_DIGITS;
        high = first;
    }
    words[0] = lanes_shift_left(high, 56);
    for (int i = 0; i < format->words; i++)
        words[i] |= ASCII_ZEROS;
    return zeros + lanes_high_zero_bytes(last);
}

/*
 * Writes each value whose point falls among or just before its digits. The others are picked, get
 * a point after their first digit, and have their k replaced by the exponent that goes with that.
 */
static ALWAYS_INLINE void lay_out(const struct float_format *format, const uint8_t *values,
                                  size_t count, struct decimals *decimals, uint8_t *slots,
                                  struct span *cells, struct picks *unfinished)
{
    const int slot_size = format->words * WORD_DIGITS;
    for (size_t i = 0; i < count; i += LANES, slots += (size_t)slot_size * LANES) {
        lanes high = lanes_load(decimals->high + i);
        lanes low = lanes_load(decimals->low + i);
        lanes k = lanes_load(decimals->k + i);
        lanes digits = count_digits(format, high, low);
        lanes exponent = k + digits - 1;
        lanes far = (exponent < MIN_PLAIN_EXPONENT) | (k >= 0);
        lanes fraction = lanes_select(far, digits - 1, -k);
        lanes size = lanes_max(digits, fraction + 1) + 1;

        lanes words[FLOAT_WORDS];
        lanes dropped = lanes_min(spell(format, high, low, words), fraction - 1);
        digits_insert_point(words, format->words, fraction);
        digits_put_minus(words, format->words, size, format->fewest_digits + 1);
        slots_store(slots, (size_t)slot_size, words, format->words);

        size += fields_at(format, values, i).negative;
        cells_store(cells + i, count - i, slots, (size_t)slot_size, slot_size - size,
                    size - dropped);
        lanes_store(decimals->k + i, exponent);
        pick(unfinished, far, i, count);
    }
}

/* Turns 1.25 into 1.25e-07, and 1.0 into 1e-07. Returns the new end. */
static uint8_t *append_exponent(uint8_t *end, int exponent)
{
    unsigned magnitude = (unsigned)(exponent < 0 ? -exponent : exponent);
    end -= end[-1] == '0' ? 2 : 0;
    *end++ = 'e';
    *end++ = exponent < 0 ? '-' : '+';
    *end = (uint8_t)('0' + magnitude / 100);
    end += magnitude >= 100;
    *end++ = (uint8_t)('0' + magnitude / 10 % 10);
    *end++ = (uint8_t)('0' + magnitude % 10);
    return end;
}

/* Turns 1.25 into 12500.0, given the text after its point. Returns the new end. */
static uint8_t *move_point(uint8_t *point, struct span fraction, int places)
{
    memmove(point, fraction.data, MAX_PLAIN_EXPONENT);
    memset(point + fraction.size, '0', MAX_PLAIN_EXPONENT);
    point[places] = '.';
    point[places + 1] = '0';
    return point + places + 2;
}

/* Gives the values that lay_out() picked their final text, in new slots. */
static ALWAYS_INLINE enum status finish(const struct float_format *format,
                                        const struct scalar_chunk *chunk,
                                        const struct picks *unfinished, const int64_t *exponents,
                                        struct span *cells)
{
    static const char words[][8 + SLACK] = {"-inf", "nan"};
    uint8_t *text = arena_alloc(chunk->arena, unfinished->count, LONGEST_TEXT);
    if (!text)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < unfinished->count; i++) {
        size_t index = unfinished->indexes[i];
        struct span *cell = &cells[index];
        struct fields fields = fields_at(format, chunk->values, index);
        size_t sign = (size_t)fields.negative[0];
        if (fields.exponent[0] == top_exponent(format)) {
            *cell = span_of(fields.fraction[0] ? words[1] : words[0] + !sign);
            continue;
        }
        int exponent = (int)exponents[index];
        struct span fraction = {cell->data + sign + 2, cell->size - sign - 2};
        memmove(text, cell->data, LONGEST_TEXT);
        uint8_t *end = exponent < MIN_PLAIN_EXPONENT || exponent > MAX_PLAIN_EXPONENT
                           ? append_exponent(text + cell->size, exponent)
                           : move_point(text + sign + 1, fraction, exponent);
        *cell = (struct span){text, (size_t)(end - text)};
        text += LONGEST_TEXT;
    }
    return OK;
}

static ALWAYS_INLINE enum status write_format(const struct float_format *format,
                                              const struct scalar_chunk *chunk, struct span *cells)
{
    uint8_t *slots = slots_new(chunk, (size_t)format->words * WORD_DIGITS);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);
    struct decimals decimals;
    struct picks unfinished;
    unfinished.count = 0;
    find_decimals(format, chunk->values, chunk->count, &decimals);
    lay_out(format, chunk->values, chunk->count, &decimals, slots, cells, &unfinished);
    return unfinished.count ? finish(format, chunk, &unfinished, decimals.k, cells) : OK;
}

static enum status write_floats(const struct scalar_chunk *chunk, struct span *cells)
{
    if (chunk->type->physical == PHYSICAL_DOUBLE)
        return write_format(&doubles, chunk, cells);
    if (chunk->type->physical == PHYSICAL_FLOAT)
        return write_format(&singles, chunk, cells);
    return write_format(&halves, chunk, cells);
}

KERNEL_DEFINE(float_kernels) = {write_floats};
