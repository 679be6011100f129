/* Deletes of every kind come down to one set of positions per data file, and one filter. */
#pragma once

#include "dataset/lake/snapshot.h"

/* A bit per position, up to the last one that is set. */
struct row_set {
    struct buffer words;
    uint64_t file_rows;
};

/* A position past the end of the file is ERR_CORRUPT. */
MUST_CHECK enum status row_set_add(struct row_set *rows, uint64_t position, struct error *error);

/* Reads nothing until the part's rows are wanted. Does nothing if the file has no deletes. */
MUST_CHECK enum status part_drop_deleted_rows(struct part *part, const struct snapshot *snapshot,
                                              const struct data_file *file, struct error *error);
