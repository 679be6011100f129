/* Borrowed bytes, and loads from memory of any alignment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/*
 * Kernels move whole vectors, so they touch up to this many bytes past the end of their data.
 * Memory from an arena, a buffer or a page always has this much behind it; a C literal does not.
 */
#define SLACK 64

struct span {
    const uint8_t *data;
    size_t size;
};

#define SPAN_LITERAL(text) ((struct span){(const uint8_t *)(text), sizeof(text) - 1})

/* The two arguments for "%.*s", cut to a length that suits a message. */
#define SPAN_PRINT(span) (int)((span).size < 200 ? (span).size : 200), (const char *)(span).data

static inline struct span span_of(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

/* Orders by unsigned bytes, a prefix first. */
static inline int span_compare(struct span a, struct span b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && span_compare(a, b) == 0;
}

static inline bool span_is(struct span span, const char *text)
{
    return span_equal(span, span_of(text));
}

static inline bool span_starts_with(struct span span, const char *text)
{
    return span.size >= strlen(text) && span_is((struct span){span.data, strlen(text)}, text);
}

/* load_u32(array, i) and its kin read element i of a little-endian array. */
#define DEFINE_LOAD(name, type)                                                                    \
    static inline type name(const void *array, size_t index)                                       \
    {                                                                                              \
        type value;                                                                                \
        memcpy(&value, (const uint8_t *)array + index * sizeof value, sizeof value);               \
        return value;                                                                              \
    }
DEFINE_LOAD(load_u16, uint16_t)
DEFINE_LOAD(load_u32, uint32_t)
DEFINE_LOAD(load_u64, uint64_t)
DEFINE_LOAD(load_i32, int32_t)
DEFINE_LOAD(load_i64, int64_t)
DEFINE_LOAD(load_float, float)
DEFINE_LOAD(load_double, double)
#undef DEFINE_LOAD
