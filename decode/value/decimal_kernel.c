/* Decimals of any width and scale, by long division. */
#include "value/digits.h"

#define MAX_LIMBS (MAX_DECIMAL_BYTES / sizeof(uint64_t))

/* Big-endian bytes without those that only extend the sign. */
static struct span significant(struct span bytes)
{
    while (bytes.size > 1 && (int8_t)bytes.data[0] == (int8_t)bytes.data[1] >> 7)
        bytes = (struct span){bytes.data + 1, bytes.size - 1};
    return bytes;
}

/* Sets `count` limbs, the lowest first, to the magnitude of a value. Returns its sign. */
static bool read_magnitude(const struct chunk *chunk, size_t index, uint64_t *limbs, size_t count)
{
    struct span bytes = type_bytes(chunk->type, chunk->values, index);
    bool little = chunk->type->physical <= PHYSICAL_INT64;
    bool negative = bytes.size && (int8_t)bytes.data[little ? bytes.size - 1 : 0] < 0;
    memset(limbs, negative ? 0xff : 0, count * 8);
    for (size_t i = 0; i < MIN(bytes.size, count * 8); i++)
        ((uint8_t *)limbs)[i] = bytes.data[little ? i : bytes.size - 1 - i];
    bool carry = negative;
    for (size_t i = 0; negative && i < count; i++)
        carry = __builtin_add_overflow(~limbs[i], carry, &limbs[i]);
    return negative;
}

static enum status write_decimals(const struct chunk *chunk, struct span *cells)
{
    size_t widest = 8;
    for (size_t i = 0; chunk->type->physical > PHYSICAL_INT64 && i < chunk->count; i++)
        widest = MAX(widest, significant(type_bytes(chunk->type, chunk->values, i)).size);
    if (widest > MAX_DECIMAL_BYTES)
        return FAIL(chunk->error, ERR_LIMIT, "a decimal of %zu bytes is past the limit of %d",
                    widest, MAX_DECIMAL_BYTES);
    size_t scale = (size_t)chunk->type->scale;
    size_t slot_size = MAX(widest * 5 / 2 + 1, scale + 1) + 2;
    uint8_t *slots = slots_new(chunk, slot_size);
    if (!slots)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++) {
        uint64_t limbs[MAX_LIMBS];
        size_t count = (widest + 7) / 8;
        bool negative = read_magnitude(chunk, i, limbs, count);
        uint8_t *end = slots + (i + 1) * slot_size;
        uint8_t *at = end;
        for (size_t digits = 0; count || digits <= scale; digits++) {
            unsigned __int128 rest = 0;
            for (size_t limb = count; limb--; rest %= 10) {
                rest = rest << 64 | limbs[limb];
                limbs[limb] = (uint64_t)(rest / 10);
            }
            while (count && !limbs[count - 1])
                count--;
            if (scale && digits == scale)
                *--at = '.';
            *--at = (uint8_t)('0' + rest);
        }
        if (negative)
            *--at = '-';
        cells[i] = (struct span){at, (size_t)(end - at)};
    }
    return OK;
}

static enum status measure_decimals(const struct chunk *chunk, uint32_t *sizes)
{
    return chunk_measure_text(chunk, write_decimals, sizes);
}

KERNEL_DEFINE(decimal_kernels) = {write_decimals, measure_decimals};
