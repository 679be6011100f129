/*
 * The index of one part: for each block, its rows and the length of each column. One record sizes
 * every view of any of its columns. Records live in the cache and in the index folder, filed by
 * file, rows and style, so a table of many files sizes only the files that are new. No value of
 * the data is in them.
 */
#pragma once

#include "text/renderer.h"
#include "view/block.h"
#include "view/store.h"

/* Appends the renderer's totals to the entries of a record in the making. */
void record_add_entry(const struct renderer *renderer, struct buffer *entries);

/* Sorts `entries`. `store` may be NULL. Failure only costs time later. */
void record_save(const struct renderer *renderer, struct buffer *entries, struct store *store);

/* If a record covers the renderer's columns, fills an empty buffer with their blocks. */
bool record_find(const struct renderer *renderer, struct store *store, struct buffer *blocks);

/* For a record that has proved wrong. */
void record_drop(const struct renderer *renderer, struct store *store);

/* As record_find() from a given record, which need not be sound. Blocks get no `part` or `offset`.
 */
bool record_read(const struct renderer *renderer, struct span bytes, struct buffer *blocks);
