/*
 * Bytes that grow. A failed allocation sets `failed` for good and later appends do nothing, so a
 * writer appends freely and calls buffer_check() once. A zeroed buffer is empty and ready.
 */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct buffer {
    uint8_t *data; /* has SLACK bytes beyond `capacity` */
    size_t size;
    size_t capacity;
    bool failed;
};

void buffer_release(struct buffer *buffer);

/* Makes room for `extra` more bytes and returns where they go, or NULL. `size` stays as it is. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t extra);

/* Gives back the room that is not in use. */
void buffer_shrink(struct buffer *buffer);

void buffer_append(struct buffer *buffer, const void *data, size_t size);
/* For a buffer that outlives a shortage: false if memory is short, and `failed` stays clear. */
MUST_CHECK bool buffer_try_append(struct buffer *buffer, const void *data, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* The contents with a NUL after them, valid until the next append; NULL after a failure. */
const char *buffer_string(struct buffer *buffer);

static inline void buffer_append_span(struct buffer *buffer, struct span bytes)
{
    buffer_append(buffer, bytes.data, bytes.size);
}

static inline void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append_span(buffer, span_of(text));
}

static inline void buffer_append_byte(struct buffer *buffer, uint8_t byte)
{
    if (LIKELY(buffer->size < buffer->capacity) || buffer_reserve(buffer, 1))
        buffer->data[buffer->size++] = byte;
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}

MUST_CHECK static inline enum status buffer_check(const struct buffer *buffer, struct error *error)
{
    return buffer->failed ? error_memory(error) : OK;
}
