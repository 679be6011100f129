/* Integers, and decimals that fit 64 bits. An integer is a decimal with a scale of 0. */
#include "value/scalar/digits.h"
#include "value/scalar/reals.h"
#include "value/scalar/slots.h"
#include "value/scalar/time_text.h"

#define NUMBER_WORDS 3

/* A chunk's values, and what they have in common. */
struct numbers {
    const uint8_t *values; /* 64 bits each */
    size_t count;
    int scale;
    int most_digits;
    bool any_negative; /* if not, the values are read as unsigned */
};

/* Sets `value` from 1 to 16 such bytes. Returns 0 if they fit. */
static ALWAYS_INLINE int64_t narrow(const uint8_t *bytes, size_t size, int64_t *value)
{
    if (size <= sizeof *value) {
        *value = load_big_endian(bytes, size);
        return 0;
    }
    size_t extra = size - sizeof *value;
    *value = load_big_endian(bytes + extra, sizeof *value);
    return load_big_endian(bytes, extra) ^ (*value >> 63);
}

static ALWAYS_INLINE bool narrow_fixed(const uint8_t *restrict bytes, size_t size, size_t count,
                                       int64_t *restrict out)
{
    int64_t lost = 0;
    for (size_t i = 0; i < count; i++)
        lost |= narrow(bytes + i * size, size, &out[i]);
    return !lost;
}

static bool narrow_any(const struct scalar_chunk *chunk, int64_t *out)
{
    for (size_t i = 0; i < chunk->count; i++) {
        struct span bytes = type_bytes(chunk->type, chunk->values, i);
        out[i] = 0;
        if (bytes.size > sizeof(__int128) ||
            (bytes.size && narrow(bytes.data, bytes.size, &out[i])))
            return false;
    }
    return true;
}

/* Copies values of another width to 64 bits each. False if one does not fit. */
static bool widen(const struct scalar_chunk *chunk, int64_t *restrict out)
{
    const uint8_t *restrict values = chunk->values;
    size_t count = chunk->count;
    lanes_clear_last(out, count);
    if (chunk->type->physical == PHYSICAL_INT32) {
        int64_t kept = chunk->type->kind == TYPE_UNSIGNED ? (int64_t)UINT32_MAX : -1;
        for (size_t i = 0; i < count; i++)
            out[i] = load_i32(values, i) & kept;
        return true;
    }
    size_t size = chunk->type->physical == PHYSICAL_FIXED ? chunk->type->length : 0;
    if (size == sizeof(__int128))
        return narrow_fixed(values, sizeof(__int128), count, out);
    if (size > 0 && size < sizeof(__int128))
        return narrow_fixed(values, size, count, out);
    return narrow_any(chunk, out);
}

static int longest_size(const struct numbers *numbers)
{
    return numbers->any_negative +
           (int)digits_decimal_size(lanes_of(numbers->most_digits), numbers->scale)[0];
}

/* False if the chunk is one for decimal_kernels. */
static bool read_numbers(const struct scalar_chunk *chunk, int64_t *scratch,
                         struct numbers *numbers)
{
    const struct type *type = chunk->type;
    bool in_place = type->physical == PHYSICAL_INT64;
    if (!in_place && !widen(chunk, scratch))
        return false;
    const uint8_t *values = in_place ? chunk->values : (const uint8_t *)scratch;

    /* The union of all bits is a bound that is cheaper than the maximum. */
    uint64_t bits = 0;
    uint64_t magnitude_bits = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        uint64_t value = load_u64(values, i);
        bits |= value;
        magnitude_bits |= (int64_t)value < 0 ? -value : value;
    }
    bool any_negative = type->kind != TYPE_UNSIGNED && (int64_t)bits < 0;
    *numbers = (struct numbers){
        .values = values,
        .count = chunk->count,
        .scale = type->kind == TYPE_DECIMAL ? type->scale : 0,
        .most_digits = digits_count(any_negative ? magnitude_bits : bits),
        .any_negative = any_negative,
    };
    return longest_size(numbers) <= NUMBER_WORDS * WORD_DIGITS;
}

struct number_shape {
    unsigned_lanes magnitude;
    lanes negative; /* a mask */
    lanes size;     /* without the sign */
};

static ALWAYS_INLINE struct number_shape shape_at(const struct numbers *numbers, size_t index)
{
    lanes value = lanes_load(numbers->values + index * sizeof(int64_t));
    struct number_shape shape = {.magnitude = (unsigned_lanes)value};
    if (numbers->any_negative) {
        shape.negative = value < 0;
        shape.magnitude = (unsigned_lanes)(value ^ shape.negative) - (unsigned_lanes)shape.negative;
    }
    shape.size = digits_decimal_size(
        digits_count_lanes(shape.magnitude, numbers->scale + 1, numbers->most_digits),
        numbers->scale);
    return shape;
}

/* The digits fill `groups` words. With the point, the sign and zeros, they may need more. */
static ALWAYS_INLINE void write_words(struct numbers numbers, int groups, int count, uint8_t *slots,
                                      struct span *cells)
{
    const int slot_size = count * WORD_DIGITS;
    for (size_t i = 0; i < numbers.count; i += LANES, slots += (size_t)slot_size * LANES) {
        struct number_shape shape = shape_at(&numbers, i);
        lanes words[NUMBER_WORDS] = {0};
        digits_group(shape.magnitude, words + count - groups, groups);
        for (int word = 0; word < count; word++)
            words[word] =
                (word < count - groups ? words[word] : digits_spell(words[word])) | ASCII_ZEROS;

        if (numbers.scale)
            digits_insert_point(words, count, lanes_of(numbers.scale));
        if (numbers.any_negative)
            digits_put_minus(words, count, shape.size, 1);
        slots_store(slots, (size_t)slot_size, words, count);
        lanes size = shape.size - shape.negative;
        cells_store(cells + i, numbers.count - i, slots, (size_t)slot_size, slot_size - size, size);
    }
}

/* For a duration: how many bytes of each text are trailing zeros, or a point before nothing. */
static void find_padding(const struct numbers *numbers, uint32_t *padding)
{
    for (size_t i = 0; i < numbers->count; i += LANES) {
        lanes last_digits = lanes_load(numbers->values + i * sizeof(int64_t));
        lanes_divide(&last_digits, NANOS_PER_SECOND);
        lanes_store_u32(padding + i, last_digits);
    }
    uint32_t scale = (uint32_t)numbers->scale;
    for (size_t i = 0; i < numbers->count; i++) {
        uint32_t zeros = 1 + NANO_DIGITS - time_fraction_size(padding[i]);
        padding[i] = zeros < scale ? zeros : scale + 1;
    }
}

static enum status write_numbers(const struct scalar_chunk *chunk, struct span *cells)
{
    int64_t scratch[CHUNK_VALUES] LANES_ALIGNED;
    struct numbers numbers;
    if (!read_numbers(chunk, scratch, &numbers))
        return KERNEL(decimal_kernels)->write(chunk, cells);

    int words = (longest_size(&numbers) + WORD_DIGITS - 1) / WORD_DIGITS;
    uint8_t *slots = slots_new(chunk, (size_t)words * WORD_DIGITS);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);
    if (words == 1)
        write_words(numbers, 1, 1, slots, cells);
    else if (words == 2 && numbers.most_digits <= WORD_DIGITS)
        write_words(numbers, 1, 2, slots, cells);
    else if (words == 2)
        write_words(numbers, 2, 2, slots, cells);
    else
        write_words(numbers, NUMBER_WORDS, NUMBER_WORDS, slots, cells);

    if (chunk->type->duration && numbers.scale) {
        uint32_t padding[CHUNK_VALUES];
        find_padding(&numbers, padding);
        for (size_t i = 0; i < numbers.count; i++)
            cells[i].size -= padding[i];
    }
    return OK;
}

static enum status measure_numbers(const struct scalar_chunk *chunk, uint32_t *sizes)
{
    int64_t scratch[CHUNK_VALUES] LANES_ALIGNED;
    struct numbers numbers;
    if (!read_numbers(chunk, scratch, &numbers))
        return KERNEL(decimal_kernels)->measure(chunk, sizes);

    for (size_t i = 0; i < numbers.count; i += LANES) {
        struct number_shape shape = shape_at(&numbers, i);
        sizes_store(sizes + i, numbers.count - i, shape.size - shape.negative);
    }
    if (chunk->type->duration && numbers.scale) {
        uint32_t padding[CHUNK_VALUES];
        find_padding(&numbers, padding);
        for (size_t i = 0; i < numbers.count; i++)
            sizes[i] -= padding[i];
    }
    return OK;
}

KERNEL_DEFINE(number_kernels) = {write_numbers, measure_numbers};
