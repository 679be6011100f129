#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

uint8_t *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->failed)
        return NULL;
    if (buffer->data && extra <= buffer->capacity - buffer->size)
        return buffer->data + buffer->size;

    size_t capacity = MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2 + 64);
    uint8_t *data = extra < SIZE_MAX / 4 ? realloc(buffer->data, capacity + SLACK) : NULL;
    if (!data) {
        buffer->failed = true;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void buffer_shrink(struct buffer *buffer)
{
    uint8_t *data = buffer->data ? realloc(buffer->data, buffer->size + SLACK) : NULL;
    if (data) {
        buffer->data = data;
        buffer->capacity = buffer->size;
    }
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *end = buffer_reserve(buffer, size);
    if (end && size) {
        memcpy(end, data, size);
        buffer->size += size;
    }
}

bool buffer_try_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        buffer_append(buffer, data, size);
    bool appended = !buffer->failed;
    buffer->failed = false;
    return appended;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *end = (char *)buffer_reserve(buffer, (size_t)size);
    if (!end)
        return;
    va_start(arguments, format);
    buffer->size += (size_t)vsnprintf(end, (size_t)size + 1, format, arguments);
    va_end(arguments);
}

const char *buffer_string(struct buffer *buffer)
{
    uint8_t *end = buffer_reserve(buffer, 0);
    if (!end)
        return NULL;
    *end = '\0';
    return (const char *)buffer->data;
}
