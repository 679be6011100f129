/*
 * What a scan reads in place of a file: rows in memory, or the rows that each/ makes of another
 * part. It gives whole columns, to the fields of ORIGIN_SUPPLIED. Embed it in the part's arena.
 */
#pragma once

#include "table/scan.h"

struct supplier_ops {
    /* The rows around `row` that are best read by one thread. */
    struct row_range (*group_at)(const struct supplier *supplier, uint64_t row);
    /* A scan begins, and will stay within `rows`. */
    enum status (*begin)(struct supplier *supplier, struct row_range rows, struct error *error);
    void (*expect)(struct supplier *supplier, uint32_t column);
    struct row_estimate (*estimate)(struct supplier *supplier, uint64_t row);
    /*
     * Starts a batch of `*rows`, which lie in one group, and may lower their end. If the group's
     * positions from there on hold no rows, it makes the range an empty one at the group's end.
     */
    enum status (*start)(struct supplier *supplier, struct row_range *rows, struct error *error);
    /* A column for the batch. The vector's `field` need not be set. */
    enum status (*read)(struct supplier *supplier, uint32_t column, struct arena *arena,
                        struct vector *out, struct error *error);
    void (*pause)(struct supplier *supplier);
    void (*release)(struct supplier *supplier);
};

struct supplier {
    const struct supplier_ops *ops;
    struct digest id;        /* of its positions and columns */
    struct digest stored_id; /* as a file's */
    struct cache *cache;
    const char *name;  /* for messages */
    bool in_memory;    /* nothing that comes of its rows may go to disk */
    struct scan *scan; /* of the part that it reads, if any */
    bool adapted;      /* set with ERR_BATCH_FULL if the same batch may succeed next time */
};

/* A field that is described as `like` is, at every depth, and reads a supplier's column. */
MUST_CHECK enum status supplier_field(const struct field *like, uint32_t column,
                                      struct arena *arena, struct field *out, struct error *error);
