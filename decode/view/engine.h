/* The workers, the cache and the stored index that all views share. */
#pragma once

#include "base/cache.h"
#include "view/store.h"

struct engine_options {
    size_t cache_bytes; /* 0 for the default, which may grow */
    unsigned threads;
    bool one_pass;            /* nothing will be read twice, so nothing is kept for that */
    bool stores_all;          /* also the sizes that are as quickly found again */
    const char *index_folder; /* NULL for none; it must outlive the engine */
};

struct engine {
    struct engine_options options;
    struct cache *cache;
    struct scheduler *scheduler;
    struct store store;
};

/* Threads start when first needed, so a process may fork after this and before any reading. */
MUST_CHECK enum status engine_new(const struct engine_options *options, struct engine **engine,
                                  struct error *error);
/* Every content, reader and table must have been released. */
void engine_free(struct engine *engine);
