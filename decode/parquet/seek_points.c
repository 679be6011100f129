#include "parquet/seek_points.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/cursor.h"

/* Keeps memory proportional to the file however small its pages are, and walks short. */
#define SPACING_BYTES (32 * KIB)
#define SPACING_LEVELS 50000

struct seek_points {
    pthread_mutex_t lock;
    size_t chunk_count;
    struct buffer *chunks; /* each an ascending array of seek points; NULL until there is one */
};

struct saved_seek_point {
    uint64_t chunk;
    struct seek_point place;
};

struct seek_points *seek_points_new(size_t chunk_count)
{
    struct seek_points *seek_points = calloc(1, sizeof *seek_points);
    if (seek_points) {
        pthread_mutex_init(&seek_points->lock, NULL);
        seek_points->chunk_count = chunk_count;
    }
    return seek_points;
}

void seek_points_free(struct seek_points *seek_points)
{
    if (!seek_points)
        return;
    for (size_t i = 0; seek_points->chunks && i < seek_points->chunk_count; i++)
        buffer_release(&seek_points->chunks[i]);
    free(seek_points->chunks);
    pthread_mutex_destroy(&seek_points->lock);
    free(seek_points);
}

static const struct seek_point *places_of(const struct seek_points *seek_points, size_t chunk,
                                          size_t *count)
{
    const struct buffer *places = seek_points->chunks ? &seek_points->chunks[chunk] : NULL;
    *count = places ? places->size / sizeof(struct seek_point) : 0;
    return places ? (const struct seek_point *)places->data : NULL;
}

static bool is_well_past(struct seek_point place, struct seek_point last)
{
    return place.offset > last.offset && place.rows >= last.rows &&
           (place.offset - last.offset >= SPACING_BYTES ||
            place.levels - last.levels >= SPACING_LEVELS);
}

/* Seek points only save time, so one that finds no memory is dropped. */
size_t seek_points_add(struct seek_points *seek_points, size_t chunk, struct seek_point place)
{
    size_t taken = 0;
    pthread_mutex_lock(&seek_points->lock);
    if (!seek_points->chunks) {
        seek_points->chunks = calloc(seek_points->chunk_count, sizeof *seek_points->chunks);
        taken = seek_points->chunks ? seek_points->chunk_count * sizeof *seek_points->chunks : 0;
    }
    size_t count;
    const struct seek_point *places = places_of(seek_points, chunk, &count);
    if (seek_points->chunks && (!count || is_well_past(place, places[count - 1]))) {
        struct buffer *buffer = &seek_points->chunks[chunk];
        size_t before = buffer->capacity;
        buffer_append(buffer, &place, sizeof place);
        taken += buffer->capacity - before + (before ? 0 : SLACK);
    }
    pthread_mutex_unlock(&seek_points->lock);
    return taken;
}

void seek_points_advance(struct seek_points *seek_points, size_t chunk, uint64_t row,
                         struct seek_point *place)
{
    pthread_mutex_lock(&seek_points->lock);
    size_t high;
    const struct seek_point *places = places_of(seek_points, chunk, &high);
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
    pthread_mutex_unlock(&seek_points->lock);
}

void seek_points_save(struct seek_points *seek_points, struct buffer *out)
{
    pthread_mutex_lock(&seek_points->lock);
    for (size_t chunk = 0; seek_points->chunks && chunk < seek_points->chunk_count; chunk++) {
        size_t count;
        const struct seek_point *places = places_of(seek_points, chunk, &count);
        for (size_t i = 0; i < count; i++)
            buffer_append(out, &(struct saved_seek_point){chunk, places[i]},
                          sizeof(struct saved_seek_point));
    }
    pthread_mutex_unlock(&seek_points->lock);
}

size_t seek_points_load(struct seek_points *seek_points, struct span saved)
{
    size_t taken = 0;
    struct saved_seek_point next;
    for (struct cursor cursor = cursor_over(saved); cursor.left >= sizeof next;) {
        memcpy(&next, cursor_take(&cursor, sizeof next).data, sizeof next);
        if (next.chunk < seek_points->chunk_count)
            taken += seek_points_add(seek_points, next.chunk, next.place);
    }
    return taken;
}
