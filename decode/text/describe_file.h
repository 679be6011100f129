/* The members of metadata.json that come from Parquet footers. */
#pragma once

#include "base/buffer.h"
#include "table/table.h"

/*
 * Appends members to an open JSON object, each after a comma: all of the footer for a table that
 * is one file, and a line per file for a data set. `table` is prepared, and is not a step.
 */
MUST_CHECK enum status describe_files(struct table *table, struct buffer *out, struct error *error);
