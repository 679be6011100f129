/* One version of a Parquet file: its footer, and where its pages lie. Shared through the cache. */
#pragma once

#include <stdatomic.h>

#include "base/cache.h"
#include "base/source.h"
#include "parquet/footer.h"

struct parquet_file {
    struct digest id;        /* of the file's version and its footer */
    struct digest stored_id; /* the same from source_stored_version() */
    struct footer footer;
    uint64_t page_bytes; /* of all pages, decompressed, as declared */
    struct source *source;
    struct cache *cache;
    struct cache_entry *_Atomic entry; /* its own; every opener stores the same value */
    struct seek_points *seek_points;
    atomic_size_t slab_columns; /* so many columns have had to be read in slabs; or 0 */
};

/*
 * Opens the version of `path` that `facts` describes, or the current one if that is NULL. It
 * keeps no descriptor: see source_hold(). Failures name the file.
 */
MUST_CHECK enum status parquet_file_open(struct cache *cache, const char *path,
                                         const struct file_facts *facts, struct parquet_file **file,
                                         struct error *error);

/* Clears the pointer. NULL is fine. */
void parquet_file_close(struct parquet_file **file);

/* The number of a chunk among all of the file's. */
static inline size_t parquet_file_chunk(const struct parquet_file *file, size_t group,
                                        uint32_t leaf)
{
    return group * file->footer.leaf_count + leaf;
}
