/* The workers, the cache and the stored index that all views share. */
#pragma once

#include "base/cache.h"

struct engine;

struct engine_options {
    size_t cache_bytes; /* 0 for the default, which may grow */
    unsigned threads;
    bool one_pass;            /* nothing will be read twice, so nothing is kept for that */
    const char *index_folder; /* NULL for none; made when first needed */
};

/* Threads start when first needed, so a process may fork after this and before any reading. */
MUST_CHECK enum status engine_new(const struct engine_options *options, struct engine **engine,
                                  struct error *error);
/* Every content, reader and table must have been released. */
void engine_free(struct engine *engine);

struct cache *engine_cache(const struct engine *engine);

struct sizing_progress {
    const char *label;
    uint64_t bytes;  /* of text so far */
    double fraction; /* 0 to 1 */
};

/* Calls `visit` for each sizing that somebody waits for. It must not call into the engine. */
void engine_visit_sizings(struct engine *engine,
                          void (*visit)(void *context, const struct sizing_progress *progress),
                          void *context);
