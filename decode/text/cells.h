/* One column of one batch as cells of text, or as their total length alone. */
#pragma once

#include "base/cache.h"
#include "text/layout.h"
#include "value/join.h"
#include "value/vector.h"

/* What all the columns of a batch share. */
struct cell_job {
    const struct style *style;
    struct span null;
    struct cache *cache;
    struct cache_share share; /* of the current row group, so far */
    struct arena *arena;
    bool lengths_only;
};

/* The text of a column's current dictionary, kept between batches. Zeroed at first. */
struct dictionary_text {
    struct digest id;
    struct cache_entry *entry;
    struct cache_share share;
};

struct cell_result {
    struct column_text text; /* not for `lengths_only` */
    uint64_t bytes;          /* of the values that are not null */
    size_t nulls;
    bool costly; /* measuring such values is about as slow as writing them */
};

static inline void dictionary_text_release(struct dictionary_text *dictionary)
{
    cache_release_share(&dictionary->entry, dictionary->share);
}

MUST_CHECK enum status cells_make(const struct cell_job *job, struct vector vector,
                                  struct span glue_after, struct dictionary_text *dictionary,
                                  struct cell_result *result, struct error *error);
