/*
 * Places in a file's chunks from which reading can start. Finding a row otherwise means walking
 * every page header before it and, for a repeated column, decompressing every page. Thread-safe.
 */
#pragma once

#include "base/buffer.h"

/* The start of a page. */
struct seek_point {
    uint64_t offset; /* in the file */
    uint64_t rows;   /* that start before it in its chunk */
    uint64_t levels; /* that lie before it */
};

struct seek_points;

struct seek_points *seek_points_new(size_t chunk_count);
void seek_points_free(struct seek_points *seek_points);

/* Remembers a place if it is well past the last one. Returns the bytes of heap that this took. */
size_t seek_points_add(struct seek_points *seek_points, size_t chunk, struct seek_point place);

/* Moves `*place` forward to the last seek point before the start of `row`, if there is one. */
void seek_points_advance(struct seek_points *seek_points, size_t chunk, uint64_t row,
                         struct seek_point *place);

/* For the stored index. Loading returns the bytes of heap that it took. */
void seek_points_save(struct seek_points *seek_points, struct buffer *out);
size_t seek_points_load(struct seek_points *seek_points, struct span saved);
