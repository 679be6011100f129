/* The table behind a table folder, kept in the engine's cache and checked against its source. */
#pragma once

#include "fs/tree/internal.h"

/* Zero it first, and release it whatever the result. */
struct held_table {
    struct cache_entry *entry;
    struct table *table;
    /* These are set even if the table is broken. */
    struct version version;
    struct node_facts facts;
};

void held_table_release(struct held_table *held);

/*
 * The current table of the table folder that `node` is or lies in, if the caller may read all of
 * its sources. It may not be prepared yet.
 */
MUST_CHECK enum status tables_current(const struct call *call, struct node *node,
                                      struct held_table *held);

/* The same, prepared. */
MUST_CHECK enum status tables_prepared(const struct call *call, struct node *node,
                                       struct held_table *held);

/* The prepared table that a file node was made from, or ERR_CHANGED. */
MUST_CHECK enum status tables_of_file(const struct call *call, struct node *file,
                                      struct held_table *held);

/* Turns the failure of a broken table into OK, after noting it for error.txt. */
MUST_CHECK enum status tables_excuse(const struct call *call, const struct held_table *held,
                                     enum status status);

/* A file in `folder` that belongs to this version of the table. */
MUST_CHECK enum status tables_new_file(const struct call *call, struct node *folder,
                                       const struct held_table *held, enum node_kind kind,
                                       const char *name, struct node **file);

/* A table_source_fn for a `struct call`: checks that its user may read the source. */
MUST_CHECK enum status tables_check_source(void *call, const char *path,
                                           const struct file_facts *facts, struct error *error);
