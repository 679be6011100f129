/* One Parquet file as a table. */
#pragma once

#include "table/table.h"

/* Reads nothing yet. `facts` is stat() of `path`, which should be absolute and free of links. */
MUST_CHECK enum status file_table_new(struct cache *cache, const char *path,
                                      const struct file_facts *facts, struct table **table,
                                      struct error *error);

/* Fills a zeroed part with all the rows and columns of a file. `facts` may be NULL. */
MUST_CHECK enum status part_open_file(struct part *part, struct cache *cache, const char *path,
                                      const struct file_facts *facts, struct error *error);
