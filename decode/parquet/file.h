/* One version of a Parquet file: its footer, and where its pages lie. Shared through the cache. */
#pragma once

#include "base/cache.h"
#include "base/source.h"
#include "parquet/footer.h"

struct parquet_file {
    struct digest id; /* of the path, size, times and footer */
    struct footer footer;
    struct source *source;
    struct cache *cache;
    struct cache_entry *entry;
    struct page_maps *page_maps;
};

/*
 * Opens the version of `path` that `facts` describes, or the current one if that is NULL. It
 * keeps no descriptor: see source_hold(). Failures name the file.
 */
MUST_CHECK enum status parquet_file_open(struct cache *cache, const char *path,
                                         const struct stat *facts, struct parquet_file **file,
                                         struct error *error);

/* Clears the pointer. NULL is fine. */
void parquet_file_close(struct parquet_file **file);
