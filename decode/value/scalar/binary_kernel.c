/* Bytes as hex or base64, and UUIDs. */
#include "value/scalar/chunk.h"

#define HEX_STEP 16
#define UUID_TEXT_SIZE 36

typedef uint8_t hex_input __attribute__((vector_size(HEX_STEP)));

static ALWAYS_INLINE hex_input hex_digits(hex_input nibbles)
{
    return nibbles + '0' + ((hex_input)(nibbles > 9) & ('a' - '0' - 10));
}

/* Works in whole steps, running on into the SLACK of both sides. */
static ALWAYS_INLINE void put_hex(uint8_t *out, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i += HEX_STEP) {
        hex_input input;
        memcpy(&input, bytes.data + i, sizeof input);
        hex_input high = hex_digits(input >> 4);
        hex_input low = hex_digits(input & 0xf);
        hex_input text[] = {
            __builtin_shufflevector(high, low, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7,
                                    23),
            __builtin_shufflevector(high, low, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30,
                                    15, 31),
        };
        memcpy(out + 2 * i, &text[0], HEX_STEP);
        memcpy(out + 2 * i + HEX_STEP, &text[1], HEX_STEP);
    }
}

static ALWAYS_INLINE void put_base64_group(uint8_t *out, uint32_t bits)
{
    static const uint8_t alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (int i = 0; i < 4; i++)
        out[i] = alphabet[bits >> (26 - 6 * i) & 63];
}

static void put_base64(uint8_t *out, struct span bytes)
{
    for (; bytes.size >= 3; bytes.data += 3, bytes.size -= 3, out += 4)
        put_base64_group(out, __builtin_bswap32(load_u32(bytes.data, 0)));
    if (bytes.size) {
        uint32_t present = ~(UINT32_MAX >> 8 * bytes.size);
        put_base64_group(out, __builtin_bswap32(load_u32(bytes.data, 0)) & present);
        out[bytes.size + 1] = out[3] = '=';
    }
}

static size_t text_size(const struct scalar_chunk *chunk, size_t index)
{
    size_t size = type_bytes(chunk->type, chunk->values, index).size;
    return chunk->options->binary == BINARY_HEX ? 2 * size : (size + 2) / 3 * 4;
}

static enum status write_binary(const struct scalar_chunk *chunk, struct span *cells)
{
    size_t total = 0;
    for (size_t i = 0; i < chunk->count; i++)
        total += text_size(chunk, i);
    uint8_t *out = arena_alloc(chunk->arena, total, 1);
    if (!out)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++) {
        struct span bytes = type_bytes(chunk->type, chunk->values, i);
        cells[i] = (struct span){out, text_size(chunk, i)};
        if (chunk->options->binary == BINARY_HEX)
            put_hex(out, bytes);
        else
            put_base64(out, bytes);
        out += cells[i].size;
    }
    return OK;
}

static enum status measure_binary(const struct scalar_chunk *chunk, uint32_t *sizes)
{
    for (size_t i = 0; i < chunk->count; i++)
        sizes[i] = (uint32_t)text_size(chunk, i);
    return OK;
}

static enum status write_uuids(const struct scalar_chunk *chunk, struct span *cells)
{
    static const uint8_t bounds[] = {0, 8, 12, 16, 20, 32};
    uint8_t *out = arena_alloc(chunk->arena, chunk->count, UUID_TEXT_SIZE);
    if (!out)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++, out += UUID_TEXT_SIZE) {
        uint8_t hex[2 * UUID_SIZE];
        put_hex(hex, (struct span){chunk->values + i * UUID_SIZE, UUID_SIZE});
#pragma GCC unroll 5
        for (size_t part = 0; part + 1 < COUNT_OF(bounds); part++) {
            memcpy(out + bounds[part] + part, hex + bounds[part], bounds[part + 1] - bounds[part]);
            out[bounds[part + 1] + part] = '-'; /* the last falls to the next value, or the SLACK */
        }
        cells[i] = (struct span){out, UUID_TEXT_SIZE};
    }
    return OK;
}

KERNEL_DEFINE(binary_kernels) = {write_binary, measure_binary, write_uuids};
