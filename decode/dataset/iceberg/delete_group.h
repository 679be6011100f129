/*
 * Delete files of one kind that reach the same data files. They are read together into one index,
 * so that the work grows with the number of deletes plus that of data files, not their product.
 */
#pragma once

#include "dataset/digest_map.h"
#include "dataset/lake/deleted_rows.h"
#include "table/scan.h"

struct delete_file {
    const struct lake_file *file;
    int64_t sequence;
    const struct delete_file *next;
};

struct delete_group {
    struct deletes deletes;
    const struct delete_file *files;
    int64_t newest;                   /* of their sequence numbers */
    const struct column *const *keys; /* equality deletes: each from column_isolate() */
    size_t key_count;
    const struct delete_group *next; /* another that reaches the same data files */
};

/* What the files of a group hold. Each kind gives the members its own meaning. */
struct delete_index {
    struct arena arena;
    struct digest_map map;
    struct buffer positions;
    struct buffer runs;
};

/* Adds the rows of one delete file, which `part` reads. */
typedef enum status delete_index_fn(struct delete_index *index, const struct snapshot *snapshot,
                                    const struct delete_group *group,
                                    const struct delete_file *file, struct part *part,
                                    struct error *error);

/* Pins the group's index in the cache, reading its files if need be. */
MUST_CHECK enum status delete_group_index(const struct delete_group *group,
                                          const struct snapshot *snapshot,
                                          delete_index_fn *add_file, struct cache_entry **index,
                                          struct error *error);

/* The two kinds' functions for deletes.collect. */
MUST_CHECK enum status position_deletes_collect(const struct deletes *deletes,
                                                const struct snapshot *snapshot,
                                                const struct data_file *file, struct row_set *rows,
                                                struct error *error);
MUST_CHECK enum status equality_deletes_collect(const struct deletes *deletes,
                                                const struct snapshot *snapshot,
                                                const struct data_file *file, struct row_set *rows,
                                                struct error *error);
