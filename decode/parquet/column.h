/* Reads whole rows of one column, from any row, across its pages. */
#pragma once

#include "parquet/chunk.h"

/* Levels and values for some rows. Arrays lie in pinned pages or in the caller's arena. */
struct column_batch {
    size_t level_count;
    const uint8_t *definition; /* NULL if every level is at the maximum */
    const uint8_t *repetition; /* NULL if the column does not repeat */
    size_t value_count;
    const uint32_t *indices; /* each value's entry; NULL if value i is entry i */
    const void *entries;
    size_t entry_count;
    struct digest dictionary; /* as in struct vector */
};

/* A place between two levels. It holds no pointers, so it outlives the page's memory. */
struct column_position {
    struct seek_point page;
    uint32_t levels; /* passed within that page */
    uint32_t values;
    uint32_t rows; /* started within it */
    struct rle_position definition;
    struct rle_position repetition;
    struct rle_position indices;
};

struct column_reader {
    struct chunk_pages pages;
    uint32_t leaf;
    struct column_position position;
    struct cache_entry *page;
    struct cache_entry *dictionary;
    struct digest dictionary_id;
    bool active;          /* it has been in this chunk since its last pause */
    struct buffer passed; /* pins on earlier pages of the last batch */
};

void column_reader_init(struct column_reader *reader, struct page_loader *loader, uint32_t leaf);
void column_reader_release(struct column_reader *reader);

/* Reads `rows` rows from row `first` of a row group. The batch lasts until the next call. */
MUST_CHECK enum status column_read(struct column_reader *reader, size_t group, uint64_t first,
                                   size_t rows, struct arena *arena, struct column_batch *batch,
                                   struct error *error);

/* Pins the pages that a read from row `first` will start with. A failure is left for that read. */
void column_preload(struct column_reader *reader, size_t group, uint64_t first);

/* Pins a chunk's dictionary in `reader->dictionary`, which is NULL if there is none. */
MUST_CHECK enum status column_read_dictionary(struct column_reader *reader, size_t group,
                                              struct error *error);

/* How many rows from `row` on start in the page that is pinned; UINT64_MAX if none does. */
uint64_t column_rows_in_page(const struct column_reader *reader, size_t group, uint64_t row);

/* Unpins all pages but keeps the position. */
void column_reader_pause(struct column_reader *reader);

/* The memory of the current page and the dictionary. */
size_t column_reader_pinned(const struct column_reader *reader);
