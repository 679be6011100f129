/*
 * Places in a file's chunks from which reading can start. Finding a row otherwise means walking
 * every page header before it and, for a repeated column, decompressing every page. Thread-safe.
 */
#pragma once

#include "base/buffer.h"

/* The start of a page. */
struct landmark {
    uint64_t offset; /* in the file */
    uint64_t rows;   /* that start before it in its chunk */
    uint64_t levels; /* that lie before it */
};

struct landmarks;

struct landmarks *landmarks_new(size_t chunk_count);
void landmarks_free(struct landmarks *landmarks);

/* Remembers a place if it is well past the last one. Returns the bytes of heap that this took. */
size_t landmarks_add(struct landmarks *landmarks, size_t chunk, struct landmark place);

/* Moves `*place` forward to the last landmark before the start of `row`, if there is one. */
void landmarks_advance(struct landmarks *landmarks, size_t chunk, uint64_t row,
                       struct landmark *place);

/* For the stored index. Loading returns the bytes of heap that it took. */
void landmarks_save(struct landmarks *landmarks, struct buffer *out);
size_t landmarks_load(struct landmarks *landmarks, struct span saved);
