/* A table of one part, whose rows are held in memory: packed, and made when they are first read. */
#pragma once

#include "base/buffer.h"
#include "table/memory/memory_limit.h"
#include "value/scalar.h"

/* Some rows and columns of a table. */
struct packed_rows {
    struct row_range range;
    const size_t *columns; /* the children of the schema that a row has, in its order */
    size_t column_count;
    const uint8_t **rows; /* in the code of table/memory/packing.h, with SLACK behind them */

    /* What all that lies in. */
    struct buffer bytes;
    struct cache_entry *pin;   /* other packed rows */
    struct held_results *held; /* if it is large, and so counts towards those */
    size_t held_bytes;
    size_t arena_count;
    struct arena arenas[]; /* one for each thread */
};

/* Fills `rows` with all the rows that lie one after another in `bytes`, which it empties. */
MUST_CHECK enum status packed_rows_take(struct packed_rows *rows, struct buffer *bytes,
                                        struct error *error);

struct memory_table;

struct memory_table_ops {
    /* Optional: counts the rows without making them. The part keeps `*pin`, if that is set. */
    enum status (*count)(const struct memory_table *table, uint64_t *rows, struct cache_entry **pin,
                         struct error *error);
    /* The columns are set, and with `by_range` the range. It may give more columns. */
    enum status (*fill)(const struct memory_table *table, struct packed_rows *rows,
                        struct memory_limit *limit, struct error *error);
    const char *step; /* for a refusal */
    bool by_range;    /* fewer rows are less work */
    bool by_column;   /* and so are fewer columns */
};

struct memory_table {
    struct table table;
    const struct memory_table_ops *ops;
    const struct scalar_options *options;
    struct field schema;  /* with no variant */
    const void *context;  /* for `ops` */
    struct table *helper; /* for `ops`, or NULL; prepared and released with the table */
    unsigned level;       /* see memory_limit.h; memory_table_new() sets it */
    atomic_uint losses;   /* likewise */
};

struct memory_column {
    const char *name;
    struct type type;
    bool nullable;
};

/* A schema of single values. */
MUST_CHECK enum status memory_schema_make(const struct memory_column *columns, size_t count,
                                          struct arena *arena, struct field *schema,
                                          struct error *error);

/*
 * Makes a table like `plan`, whose `table` needs an id, a cache, and an input unless its sources
 * are never asked for. Takes over its arena and helper, even on failure.
 */
MUST_CHECK enum status memory_table_new(struct memory_table *plan, struct table **table,
                                        struct error *error);

/* Pins the `struct packed_rows` of a prepared memory table that is not made `by_range`. */
MUST_CHECK enum status memory_table_pin_rows(struct table *table, struct cache_entry **entry,
                                             struct error *error);
