/* _spark_metadata: the files that a Spark streaming query has committed. */
#pragma once

#include "table/table.h"

struct spark_log_visitor {
    table_source_fn *visit_source; /* gets the log's own folder and files, before they are read */
    /* Gets each data file by its path below `subfolder`. A later batch may take one back. */
    enum status (*visit_data)(void *context, const char *name, bool is_live, struct error *error);
    void *context;
};

/* Reads the log of the output `folder` for the files in its `subfolder`, which may be "". */
MUST_CHECK enum status spark_log_read(const char *folder, const char *subfolder,
                                      struct spark_log_visitor visitor, struct error *error);
