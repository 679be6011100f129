#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define ALIGNMENT 16
#define FIRST_CHUNK_BYTES KIB
#define LARGEST_STEP_BYTES (4 * MIB)
#define KEPT_BYTES (4 * MIB)

struct arena_chunk {
    struct arena_chunk *next;
    size_t used;
    size_t capacity;
    alignas(ALIGNMENT) uint8_t data[];
};

static struct arena_chunk *add_chunk(struct arena *arena, size_t capacity)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + capacity + SLACK);
    if (!chunk)
        return NULL;
    *chunk = (struct arena_chunk){.next = arena->chunks, .capacity = capacity};
    arena->chunks = chunk;
    arena->reserved += capacity;
    return chunk;
}

void arena_release(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    *arena = (struct arena){0};
}

void arena_reset(struct arena *arena)
{
    if (arena->chunks && !arena->chunks->next && arena->reserved <= KEPT_BYTES) {
        arena->chunks->used = 0;
        arena->used = arena->charged = 0;
        arena->over_limit = false;
        return;
    }
    /* One chunk as large as the last round lets the next one run without malloc. */
    const struct arena emptied = {.limit = arena->limit, .is_batch = arena->is_batch};
    size_t wanted = arena->used + arena->used / 4;
    arena_release(arena);
    *arena = emptied;
    if (wanted)
        add_chunk(arena, MIN(wanted, KEPT_BYTES));
}

static bool has_room(struct arena *arena, size_t bytes)
{
    size_t limit = arena->limit ? arena->limit : SIZE_MAX / 4;
    bool fits = bytes <= limit - MIN(arena->used + arena->charged, limit);
    arena->over_limit |= !fits && arena->limit;
    return fits;
}

bool arena_charge(struct arena *arena, size_t bytes)
{
    if (!has_room(arena, bytes))
        return false;
    arena->charged += bytes;
    return true;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (!has_room(arena, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes))
        return NULL;
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);

    struct arena_chunk *chunk = arena->chunks;
    if (!chunk || bytes > chunk->capacity - chunk->used) {
        size_t step = MIN(arena->reserved + FIRST_CHUNK_BYTES, LARGEST_STEP_BYTES);
        chunk = add_chunk(arena, MAX(bytes, step));
        if (!chunk)
            return NULL;
    }
    void *memory = chunk->data + chunk->used;
    chunk->used += bytes;
    arena->used += bytes;
    return memory;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_alloc(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

struct span arena_copy(struct arena *arena, struct span bytes)
{
    uint8_t *copy = arena_alloc(arena, bytes.size + 1, 1);
    if (!copy)
        return (struct span){0};
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = '\0';
    return (struct span){copy, bytes.size};
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = size ? arena_alloc(arena, size, 1) : NULL;
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
