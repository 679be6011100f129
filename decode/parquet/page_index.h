/* A chunk's ColumnIndex and OffsetIndex: statistics for each of its pages. */
#pragma once

#include "parquet/statistics.h"

struct page_summary {
    uint64_t first_row; /* within the row group */
    uint64_t rows;
    uint64_t offset;              /* in the file */
    struct statistics statistics; /* as they are written */
};

/*
 * Reads them from a held source. The pages cover the group's rows, in order. A chunk that has no
 * index, or a malformed one, gets no pages: its data can be read all the same.
 */
MUST_CHECK enum status page_index_read(struct source *source, const struct leaf *leaf,
                                       const struct chunk *chunk, uint64_t rows,
                                       struct arena *arena, struct page_summary **pages,
                                       size_t *count, struct error *error);

/* The same from the OffsetIndex alone, without statistics. */
MUST_CHECK enum status page_index_read_offsets(struct source *source, const struct chunk *chunk,
                                               uint64_t rows, struct arena *arena,
                                               struct page_summary **pages, size_t *count,
                                               struct error *error);
