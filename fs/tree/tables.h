/* The table behind a table folder, kept in the engine's cache and checked against its source. */
#pragma once

#include "fs/tree/internal.h"

void held_table_release(struct held_table *held);

/*
 * Puts in call->held the current table of the table folder that `node` is or lies in, if the caller
 * may read all of its sources. It may not be prepared yet. A call holds only one table.
 */
MUST_CHECK enum status tables_current(const struct call *call, struct node *node);

/* The same, prepared. */
MUST_CHECK enum status tables_prepared(const struct call *call, struct node *node);

/* The prepared table that a file node was made from, or ERR_CHANGED. */
MUST_CHECK enum status tables_of_file(const struct call *call, struct node *file);

/* Turns the failure of a broken table into OK, after noting it for error.txt. */
MUST_CHECK enum status tables_excuse(const struct call *call, enum status status);

/* A file in `folder` that belongs to the held version of the table. */
MUST_CHECK enum status tables_new_file(const struct call *call, struct node *folder,
                                       enum node_kind kind, const char *name, struct node **file);

/* A table_source_fn for a `struct call`: checks that its user may read the source. */
MUST_CHECK enum status tables_check_source(void *call, const char *path,
                                           const struct file_facts *facts, struct error *error);
