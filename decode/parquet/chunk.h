/* The pages of a column chunk: found by walking their headers, and decoded through the cache. */
#pragma once

#include "base/buffer.h"
#include "parquet/file.h"
#include "parquet/page.h"
#include "parquet/seek_points.h"

/* From this size on, a page is too large to have in memory twice without need. */
#define LARGE_PAGE_BYTES (4 * MIB)

/* With neither, many rows are read once: a page goes when all threads together have passed it. */
enum advice {
    ADVICE_RANDOM = 1 << 0,    /* few rows are read, so nothing is fetched ahead */
    ADVICE_WILL_NEED = 1 << 1, /* they will be read again, so their pages stay */
};

/* What the column readers of one thread share. Zeroed but for `file`, whose source is held. */
struct page_loader {
    struct parquet_file *file;
    struct buffer window; /* the bytes last read */
    uint64_t window_offset;
    uint64_t loaded_bytes; /* the memory of the pages that it has decoded */
    unsigned advice;
    uint64_t first_row; /* of the file: the rows that it has gone through since its last pause */
    uint64_t end_row;
    bool may_load_ahead; /* one page for each batch, so that a wide table is not held twice */
    bool drops_pages;    /* as they do not fit in memory together */
    bool impatient;      /* a page that another thread is decoding is ERR_CANCELLED */

    struct byte_range wanted; /* small chunks side by side, which one read can serve */
};

void page_loader_release(struct page_loader *loader);

/* The loader's share of something that serves `rows` rows of the file, from `first_row` on. */
struct cache_share page_loader_share(const struct page_loader *loader, uint64_t first_row,
                                     uint64_t rows);

/* Names one chunk of the loader's file. */
struct chunk_pages {
    struct page_loader *loader;
    const struct chunk *chunk;
    const struct leaf *leaf;
    const struct row_group *group; /* NULL before the first read, and after a failure */
    bool unshared; /* one batch takes all of it, so its pages need not go through the cache */
    size_t number; /* see parquet_file_chunk() */
};

/* What the cache holds for a page. */
struct loaded_page {
    struct page *page;
    uint64_t end_offset;
    const void *entries; /* of a dictionary page: an array of values as value/type.h has it */
    size_t memory;
};

static inline struct seek_point chunk_start(const struct chunk_pages *pages)
{
    return (struct seek_point){.offset = pages->chunk->pages.offset};
}

/* Where the page after `loaded`, which lies at `place`, begins. */
static inline struct seek_point chunk_place_after(struct seek_point place,
                                                  const struct loaded_page *loaded)
{
    return (struct seek_point){loaded->end_offset, place.rows + loaded->page->row_starts,
                               place.levels + loaded->page->level_count};
}

/* Moves `*place` forward to the page in which `row` starts, and pins that page. */
MUST_CHECK enum status chunk_find_row(const struct chunk_pages *pages, uint64_t row,
                                      struct seek_point *place, struct cache_entry **page,
                                      struct error *error);

/* Pins the first data page at or after `*place`, and moves `*place` to it. */
MUST_CHECK enum status chunk_next_page(const struct chunk_pages *pages, struct seek_point *place,
                                       struct cache_entry **page, struct error *error);

/* Releases the page at `place`, if there is one, with the loader's share of it. */
void chunk_leave_page(const struct chunk_pages *pages, struct seek_point place,
                      struct cache_entry **page);

/* The same for the dictionary, which the loader has a share of even if it did not need it. */
void chunk_leave_dictionary(const struct chunk_pages *pages, struct cache_entry **page);

/* Pins the dictionary page, or gives NULL if the chunk has none. */
MUST_CHECK enum status chunk_dictionary(const struct chunk_pages *pages, struct cache_entry **page,
                                        struct error *error);

/* Values [first, first + count) of a BYTE_ARRAY page that does not use the dictionary. */
static inline void page_spans(const struct page *page, size_t first, size_t count,
                              struct span *restrict spans)
{
    const uint32_t *offsets = page->offsets;
    const uint8_t *values = page->values;
    uint32_t gap = page->gap;
    for (size_t i = 0; i < count; i++)
        spans[i] = (struct span){values + offsets[first + i],
                                 offsets[first + i + 1] - offsets[first + i] - gap};
}
