/* Plain encoders, a bit at a time, to check the decoders against. */
#pragma once

#include "base/buffer.h"

static inline void put_varint(struct buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_append_byte(out, (uint8_t)(number | 0x80));
    buffer_append_byte(out, (uint8_t)number);
}

static inline void put_zigzag(struct buffer *out, uint64_t number)
{
    put_varint(out, number << 1 ^ -(number >> 63));
}

static inline void put_packed(struct buffer *out, const uint64_t *numbers, size_t count,
                              unsigned width)
{
    for (size_t bit = 0; bit < count * width; bit++) {
        if (bit % 8 == 0)
            buffer_append_byte(out, 0);
        out->data[out->size - 1] |= (uint8_t)((numbers[bit / width] >> bit % width & 1) << bit % 8);
    }
}

static inline uint64_t low_bits(uint64_t number, unsigned width)
{
    return width ? number & UINT64_MAX >> (64 - width) : 0;
}
