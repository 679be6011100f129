/*
 * The one interface to rows.
 *
 * A table is a schema and a sequence of parts. A part is a plan for reading one Parquet file:
 * which rows, through which filters, into which fields. A file is a table of one part; a folder
 * or a lake version has many; a step opens the parts of the table below it and edits their plans.
 * So there is one scan (table/scan.h) for every kind of table. Steps that make new rows put a
 * supplier (table/supplier.h) in the file's place.
 */
#pragma once

#include <stdatomic.h>

#include "base/once.h"
#include "base/waiter.h"
#include "parquet/file.h"

struct scan;
struct supplier;

struct row_range {
    uint64_t first;
    uint64_t end;
};

/* Drops rows of one part. Embed it in the part's arena. Only one thread uses a part at a time. */
struct filter {
    struct filter *next;
    /*
     * Optional. Narrows rows [*first, *end), all in one row group, to their first run that
     * may hold a match. If none may, it sets *first to *end.
     */
    enum status (*narrow)(struct filter *filter, struct scan *scan, uint64_t *first, uint64_t *end,
                          struct error *error);
    /*
     * Clears keep[i] if row `first + i` is dropped. It may call scan_read_unfiltered(). A filter
     * without it only marks a part in which some positions hold no row.
     */
    enum status (*apply)(struct filter *filter, struct scan *scan, uint64_t first, size_t count,
                         uint8_t *keep, struct error *error);
    void (*release)(struct filter *filter); /* optional */
};

/* A zeroed part has no rows. It may point into its table, and must not outlive it. */
struct part {
    struct arena arena;
    struct parquet_file *file; /* a part with rows has either this or a supplier */
    struct supplier *supplier;
    uint64_t first_row; /* positions in the file or the supplier, from 0 */
    uint64_t end_row;
    struct filter *filters;
    struct digest filters_id;
    /*
     * Has the schema's children, in its order, and so on down through every struct of the schema.
     * Anything else may differ from the schema: each file keeps its own types.
     */
    struct field root;
    bool projected; /* a step has chosen among the columns */
};

void part_release(struct part *part);

/* These are for a part with rows, and tell of its file or its supplier. */
struct cache *part_cache(const struct part *part);
const char *part_name(const struct part *part); /* for messages */
struct digest part_id(const struct part *part);
struct digest part_stored_id(const struct part *part);
bool part_is_in_memory(const struct part *part); /* if so, nothing about it may go to disk */
struct row_range part_group_at(const struct part *part, uint64_t row);

/* For a part with a file. */
const struct row_group *part_row_group(const struct part *part, uint64_t row);

/* Folds in which rows of which file a part has, for the key of what is stored about them. */
void part_add_rows_to_digest(const struct part *part, struct digest *digest);

/* `id` must cover all that decides which rows it keeps: stored sizes are filed under it. */
void part_add_filter(struct part *part, struct filter *filter, struct digest id);

struct table;

/*
 * Gets each file or folder that a table's contents come from. `facts` is the version of a file that
 * the table will read; NULL for a folder, or if the table reads whichever version it finds.
 */
typedef enum status table_source_fn(void *context, const char *path, const struct file_facts *facts,
                                    struct error *error);

struct table_ops {
    /*
     * Sets `schema` and `part_count`, which start as the input's; if those do, it may be NULL.
     * Called by one thread at a time, until it has succeeded.
     */
    enum status (*prepare)(struct table *table, struct error *error);
    /* Fills a zeroed part. Called from many threads, and again for the same part. */
    enum status (*open_part)(struct table *table, size_t index, struct part *part,
                             struct error *error);
    /* Only for a table with no `input`. Works whether or not prepare() would. */
    enum status (*visit_sources)(struct table *table, table_source_fn *visit, void *context,
                                 struct error *error);
    void (*destroy)(struct table *table); /* NULL for free() */
};

/* One immutable version of some rows. Embed it. Thread-safe and counted. */
struct table {
    const struct table_ops *ops;
    struct digest id;    /* equal ids mean equal contents */
    struct table *input; /* the table below a step, released with it; or NULL */
    struct cache *cache;
    struct arena arena; /* released with it, and added to `memory` */

    /* Set by prepare(). */
    struct field schema; /* a struct; only names, shapes and types count */
    size_t part_count;
    struct source *only_source; /* if all rows come from one file: hold it to outlast a rename */
    const char *remark;         /* a line for schema.txt, or NULL */
    size_t memory;              /* bytes of heap that it keeps, for the cache */

    atomic_size_t references;
    struct once prepared;
};

/* Starts with one reference, and retains `input`. */
void table_init(struct table *table, const struct table_ops *ops, struct cache *cache,
                struct digest id, struct table *input);
/* The same for a zeroed struct of `size` bytes that starts with a table. NULL if memory is short.
 */
void *table_new(size_t size, const struct table_ops *ops, struct digest id, struct table *input);
struct table *table_retain(struct table *table);
/* Clears the pointer. NULL is fine. */
void table_release(struct table **table);

/* Prepares the input, then the table. Reads footers and logs, never pages. Cheap when done. */
MUST_CHECK enum status table_prepare(struct table *table, struct error *error);

/* For a prepared table. `part` is overwritten, and must be released whatever the result. */
MUST_CHECK enum status table_open_part(struct table *table, size_t index, struct part *part,
                                       struct error *error);

MUST_CHECK enum status table_visit_sources(struct table *table, table_source_fn *visit,
                                           void *context, struct error *error);

/* How many threads may work on a table at once. */
unsigned table_threads(const struct table *table);

/* False if the environment forbids ruling rows out by statistics. */
bool table_may_skip(void);

/* The table at the bottom of a chain of steps. */
struct table *table_base(struct table *table);

/* Counts the rows of a prepared table. It decodes only what filters need. */
MUST_CHECK enum status table_count_rows(struct table *table, uint64_t *rows, struct error *error);
