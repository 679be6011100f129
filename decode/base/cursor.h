/*
 * The one reader of untrusted bytes. An overrun sets `failed` for good and yields zeros, so a
 * parser reads a whole structure and tests once: before a value drives a loop or an allocation.
 */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

struct cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct cursor cursor_over(struct span bytes)
{
    return (struct cursor){bytes.data, bytes.size, false};
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

/* The next `size` bytes, or an empty span after an overrun. */
static inline struct span cursor_take(struct cursor *cursor, uint64_t size)
{
    struct span taken = {cursor->at, 0};
    if (UNLIKELY(size > cursor->left)) {
        cursor_fail(cursor);
    } else if (size) {
        taken.size = size;
        cursor->at += size;
        cursor->left -= size;
    }
    return taken;
}

static inline struct span cursor_rest(struct cursor *cursor)
{
    return cursor_take(cursor, cursor->left);
}

/* A little-endian unsigned integer of 0 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    struct span bytes = cursor_take(cursor, size);
    if (LIKELY(bytes.size))
        memcpy(&value, bytes.data, size);
    return value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return (uint8_t)cursor_uint(cursor, 1);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_uint(cursor, 8);
}

static inline uint32_t cursor_u32_big(struct cursor *cursor)
{
    return __builtin_bswap32(cursor_u32(cursor));
}

/* ULEB128. */
static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(cursor);
    return 0;
}

static inline int64_t cursor_zigzag(struct cursor *cursor)
{
    uint64_t value = cursor_varint(cursor);
    return (int64_t)((value >> 1) ^ -(value & 1));
}
