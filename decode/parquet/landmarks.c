#include "parquet/landmarks.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/cursor.h"

/* Keeps memory proportional to the file however small its pages are, and walks short. */
#define SPACING_BYTES (32 * KIB)
#define SPACING_LEVELS 50000

struct landmarks {
    pthread_mutex_t lock;
    size_t chunk_count;
    struct buffer *chunks; /* each an ascending array of landmarks; NULL until there is one */
};

struct saved_landmark {
    uint64_t chunk;
    struct landmark place;
};

struct landmarks *landmarks_new(size_t chunk_count)
{
    struct landmarks *landmarks = calloc(1, sizeof *landmarks);
    if (landmarks) {
        pthread_mutex_init(&landmarks->lock, NULL);
        landmarks->chunk_count = chunk_count;
    }
    return landmarks;
}

void landmarks_free(struct landmarks *landmarks)
{
    if (!landmarks)
        return;
    for (size_t i = 0; landmarks->chunks && i < landmarks->chunk_count; i++)
        buffer_release(&landmarks->chunks[i]);
    free(landmarks->chunks);
    pthread_mutex_destroy(&landmarks->lock);
    free(landmarks);
}

static const struct landmark *places_of(const struct landmarks *landmarks, size_t chunk,
                                        size_t *count)
{
    const struct buffer *places = landmarks->chunks ? &landmarks->chunks[chunk] : NULL;
    *count = places ? places->size / sizeof(struct landmark) : 0;
    return places ? (const struct landmark *)places->data : NULL;
}

static bool is_well_past(struct landmark place, struct landmark last)
{
    return place.offset > last.offset && place.rows >= last.rows &&
           (place.offset - last.offset >= SPACING_BYTES ||
            place.levels - last.levels >= SPACING_LEVELS);
}

/* Landmarks only save time, so one that finds no memory is dropped. */
size_t landmarks_add(struct landmarks *landmarks, size_t chunk, struct landmark place)
{
    size_t taken = 0;
    pthread_mutex_lock(&landmarks->lock);
    if (!landmarks->chunks) {
        landmarks->chunks = calloc(landmarks->chunk_count, sizeof *landmarks->chunks);
        taken = landmarks->chunks ? landmarks->chunk_count * sizeof *landmarks->chunks : 0;
    }
    size_t count;
    const struct landmark *places = places_of(landmarks, chunk, &count);
    if (landmarks->chunks && (!count || is_well_past(place, places[count - 1]))) {
        struct buffer *buffer = &landmarks->chunks[chunk];
        size_t before = buffer->capacity;
        buffer_append(buffer, &place, sizeof place);
        taken += buffer->capacity - before + (before ? 0 : SLACK);
    }
    pthread_mutex_unlock(&landmarks->lock);
    return taken;
}

void landmarks_advance(struct landmarks *landmarks, size_t chunk, uint64_t row,
                       struct landmark *place)
{
    pthread_mutex_lock(&landmarks->lock);
    size_t high;
    const struct landmark *places = places_of(landmarks, chunk, &high);
    size_t low = 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (places[middle].rows <= row)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0 && places[low - 1].offset > place->offset)
        *place = places[low - 1];
    pthread_mutex_unlock(&landmarks->lock);
}

void landmarks_save(struct landmarks *landmarks, struct buffer *out)
{
    pthread_mutex_lock(&landmarks->lock);
    for (size_t chunk = 0; landmarks->chunks && chunk < landmarks->chunk_count; chunk++) {
        size_t count;
        const struct landmark *places = places_of(landmarks, chunk, &count);
        for (size_t i = 0; i < count; i++)
            buffer_append(out, &(struct saved_landmark){chunk, places[i]},
                          sizeof(struct saved_landmark));
    }
    pthread_mutex_unlock(&landmarks->lock);
}

size_t landmarks_load(struct landmarks *landmarks, struct span saved)
{
    size_t taken = 0;
    struct saved_landmark next;
    for (struct cursor cursor = cursor_over(saved); cursor.left >= sizeof next;) {
        memcpy(&next, cursor_take(&cursor, sizeof next).data, sizeof next);
        if (next.chunk < landmarks->chunk_count)
            taken += landmarks_add(landmarks, next.chunk, next.place);
    }
    return taken;
}
