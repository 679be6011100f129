/* The footer's row groups and their column chunks. */
#pragma once

#include "base/cursor.h"
#include "parquet/footer.h"

/*
 * Reads a list<RowGroup> into a footer that has its leaves. Malformed Thrift only fails the cursor.
 * `data_end` is the offset in the file at which pages end and the footer starts.
 */
MUST_CHECK enum status row_groups_read(struct cursor *in, uint64_t data_end, struct footer *footer,
                                       struct error *error);
