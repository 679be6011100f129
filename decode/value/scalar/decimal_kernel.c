/*
 * Decimals of any width and scale, by long division: each round takes one word of text off the end
 * of all the values in a chunk.
 */
#include "value/scalar/digits.h"
#include "value/scalar/reals.h"
#include "value/scalar/slots.h"

#define LIMB_BITS 32
#define LIMB_DIGITS 10
#define PAIR_SIZE sizeof(uint64_t) /* two limbs are read at once */

/* Rows have an element for each value, and are worked on in whole vectors. */
struct division {
    size_t count;
    size_t row_length;
    int scale;
    int digits_taken;
    size_t live;    /* the limbs above these are zero in all values */
    int64_t *limbs; /* rows with what is left of the magnitudes, the lowest first */
    int64_t negative[CHUNK_VALUES] LANES_ALIGNED; /* masks */
    int64_t group[CHUNK_VALUES];                  /* from the last round */
    int64_t leading[CHUNK_VALUES];                /* the last group that was not zero */
    int64_t after_leading[CHUNK_VALUES];          /* the digits taken before that one */
};

/* The size of the widest value. Bytes that only extend the sign cannot take it past the limit. */
static size_t widest_size(const struct scalar_chunk *chunk)
{
    size_t widest = PAIR_SIZE;
    if (chunk->type->physical != PHYSICAL_BYTE_ARRAY &&
        type_width(chunk->type) <= MAX_DECIMAL_BYTES)
        return MAX(widest, type_width(chunk->type));
    for (size_t i = 0; i < chunk->count; i++) {
        struct span bytes = type_bytes(chunk->type, chunk->values, i);
        while (bytes.size > MAX_DECIMAL_BYTES &&
               (int8_t)bytes.data[0] == (int8_t)bytes.data[1] >> 7)
            bytes = (struct span){bytes.data + 1, bytes.size - 1};
        widest = MAX(widest, bytes.size);
    }
    return widest;
}

/* The 64 bits above the lowest `skipped` bytes of a big-endian integer of any size. */
static ALWAYS_INLINE int64_t pair_of(struct span bytes, size_t skipped)
{
    if (bytes.size >= skipped + PAIR_SIZE)
        return load_big_endian(bytes.data + bytes.size - skipped - PAIR_SIZE, PAIR_SIZE);
    if (bytes.size > skipped)
        return load_big_endian(bytes.data, bytes.size - skipped);
    return bytes.size ? load_big_endian(bytes.data, 1) >> 63 : 0;
}

static void read_pairs(const struct scalar_chunk *chunk, size_t skipped, int64_t *restrict pairs)
{
    const struct type type = *chunk->type;
    const uint8_t *values = chunk->values;
    size_t count = chunk->count;
    lanes_clear_last(pairs, count);
    for (size_t i = 0; type.physical == PHYSICAL_FIXED && i < count; i++)
        pairs[i] = pair_of((struct span){values + i * type.length, type.length}, skipped);
    for (size_t i = 0; type.physical == PHYSICAL_BYTE_ARRAY && i < count; i++)
        pairs[i] = pair_of(type_bytes(&type, values, i), skipped);
    for (size_t i = 0;
         (type.physical == PHYSICAL_INT32 || type.physical == PHYSICAL_INT64) && i < count; i++) {
        int64_t value = type_integer(&type, values, i);
        pairs[i] = skipped ? value >> 63 : value;
    }
}

static int64_t *limb_row(const struct division *division, size_t limb)
{
    return division->limbs + limb * division->row_length;
}

static void drop_empty_limbs(struct division *division)
{
    for (; division->live; division->live--) {
        const int64_t *top = limb_row(division, division->live - 1);
        int64_t bits = 0;
        for (size_t i = 0; i < division->count; i++)
            bits |= top[i];
        if (bits)
            return;
    }
}

/* Negating needs no carry from limb to limb, as the lowest may reach 2^32. */
static void read_magnitudes(const struct scalar_chunk *chunk, struct division *division)
{
    for (size_t pair = division->live / 2; pair--;) {
        int64_t *low = limb_row(division, 2 * pair);
        int64_t *high = limb_row(division, 2 * pair + 1);
        bool is_top = 2 * pair + 2 == division->live;
        read_pairs(chunk, pair * PAIR_SIZE, low);
        for (size_t i = 0, count = division->count; i < count; i += LANES) {
            lanes bits = lanes_load(low + i);
            lanes negative = is_top ? bits < 0 : lanes_load(division->negative + i);
            lanes_store(division->negative + i, negative);
            lanes_store(high + i, lanes_shift_right(bits ^ negative, LIMB_BITS));
            lanes_store(low + i, ((bits ^ negative) & UINT32_MAX) + (negative & (pair == 0)));
        }
    }
}

static enum status division_start(const struct scalar_chunk *chunk, struct division *division)
{
    size_t widest = widest_size(chunk);
    if (widest > MAX_DECIMAL_BYTES)
        return FAIL(chunk->error, ERR_LIMIT, "a decimal of %zu bytes is past the limit of %d",
                    widest, MAX_DECIMAL_BYTES);
    division->count = chunk->count;
    division->row_length = lanes_round_up(chunk->count);
    division->scale = chunk->type->scale;
    division->digits_taken = 0;
    division->live = 2 * ((widest + PAIR_SIZE - 1) / PAIR_SIZE);
    division->limbs = ARENA_ARRAY(chunk->arena, int64_t, division->live * division->row_length);
    if (!division->limbs)
        return arena_error(chunk->arena, chunk->error);
    memset(division->leading, 0, division->row_length * sizeof(int64_t));
    memset(division->after_leading, 0, division->row_length * sizeof(int64_t));
    read_magnitudes(chunk, division);
    drop_empty_limbs(division);
    return OK;
}

/* One round: moves the last `digits` digits of each value to `group`. */
static void take_group(struct division *division, int digits)
{
    size_t count = division->count;
    int64_t *group = division->group;
    int64_t divisor = (int64_t)powers_of_ten[digits];
    memset(group, 0, division->row_length * sizeof *group);
    for (size_t limb = division->live; limb--;) {
        int64_t *row = limb_row(division, limb);
        for (size_t i = 0; i < count; i += LANES) {
            lanes rest = lanes_shift_left(lanes_load(group + i), LIMB_BITS) + lanes_load(row + i);
            lanes_store(row + i, lanes_divide(&rest, divisor));
            lanes_store(group + i, rest);
        }
    }
    lanes taken = lanes_of(division->digits_taken);
    for (size_t i = 0; i < count; i += LANES) {
        lanes empty = lanes_load(group + i) == 0;
        lanes_store(division->leading + i,
                    lanes_select(empty, lanes_load(division->leading + i), lanes_load(group + i)));
        lanes_store(division->after_leading + i,
                    lanes_select(empty, lanes_load(division->after_leading + i), taken));
    }
    division->digits_taken += digits;
    drop_empty_limbs(division);
}

/* Once no limb is left. */
static ALWAYS_INLINE lanes sizes_at(const struct division *division, size_t index)
{
    lanes digits =
        digits_count_lanes((unsigned_lanes)lanes_load(division->leading + index), 0, WORD_DIGITS) +
        lanes_load(division->after_leading + index);
    return digits_decimal_size(digits, division->scale) - lanes_load(division->negative + index);
}

/* Writes the next word of each value to `out`, `out + slot_size` and so on. */
static void write_word(struct division *division, bool has_point, uint8_t *out, size_t slot_size)
{
    size_t count = division->count;
    take_group(division, WORD_DIGITS - has_point);
    for (size_t i = 0; i < count; i += LANES) {
        lanes word = digits_spell(lanes_load(division->group + i)) | ASCII_ZEROS;
        if (has_point)
            digits_insert_point(&word, 1, lanes_of(division->scale % WORD_DIGITS));
        lanes_store(division->group + i, word);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * slot_size, &division->group[i], WORD_DIGITS);
}

static enum status write_decimals(const struct scalar_chunk *chunk, struct span *cells)
{
    struct division division;
    TRY(division_start(chunk, &division));
    /* Whole words, with room for the point and for a sign before the first digit. */
    size_t digits = MAX(division.live * LIMB_DIGITS, (size_t)division.scale + 1);
    size_t slot_size = (digits + 2 + WORD_DIGITS - 1) / WORD_DIGITS * WORD_DIGITS;
    uint8_t *slots = slots_new(chunk, slot_size);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);

    for (int word = 0; division.live || division.digits_taken <= division.scale; word++) {
        bool has_point = division.scale > 0 && word == division.scale / WORD_DIGITS;
        write_word(&division, has_point, slots + slot_size - (size_t)(word + 1) * WORD_DIGITS,
                   slot_size);
    }
    for (size_t i = 0; i < division.count; i += LANES) {
        lanes size = sizes_at(&division, i);
        cells_store(cells + i, division.count - i, slots + i * slot_size, slot_size,
                    (int64_t)slot_size - size, size);
    }
    /* The cell of a value that is not negative starts just after its minus. */
    for (size_t i = 0; i < chunk->count; i++)
        slots[cells[i].data - slots - 1 - division.negative[i]] = '-';
    return OK;
}

static enum status measure_decimals(const struct scalar_chunk *chunk, uint32_t *sizes)
{
    struct division division;
    TRY(division_start(chunk, &division));
    while (division.live)
        take_group(&division, WORD_DIGITS);
    for (size_t i = 0; i < division.count; i += LANES)
        sizes_store(sizes + i, division.count - i, sizes_at(&division, i));
    return OK;
}

KERNEL_DEFINE(decimal_kernels) = {write_decimals, measure_decimals};
