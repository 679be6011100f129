/* A Delta or Iceberg folder as a table, cached for as long as its files stay the same. */
#pragma once

#include "dataset/lake/snapshot.h"

struct lake_request {
    const struct lake_format *format;
    struct cache *cache;
    const char *folder;
    const char *version; /* NULL for the current one */
    const char *source;  /* as in dataset_address; NULL keeps the table to its own folder */
};

/* As their namesakes in dataset.h. */
MUST_CHECK enum status lake_open(const struct lake_request *request, struct table **table,
                                 struct error *error);
MUST_CHECK enum status lake_visit_history(const struct lake_request *request,
                                          history_line_fn *visit, void *context,
                                          struct error *error);
MUST_CHECK enum status lake_visit_history_sources(const struct lake_request *request,
                                                  table_source_fn *visit, void *context,
                                                  struct error *error);
