/* Deletion vectors, which Delta and Iceberg's Puffin files store alike. */
#pragma once

#include "dataset/lake/deleted_rows.h"

/* Around a vector in a file: its length before, and its CRC-32 after. */
#define VECTOR_FRAME_BYTES 8

struct deletion_vector {
    const struct lake_file *file; /* NULL if the vector lies in the log */
    struct byte_range frame;
    struct span inline_bytes; /* must last as long as the snapshot */
    uint64_t cardinality;
};

/* Reads nothing yet. */
MUST_CHECK enum status deletion_vector_attach(struct deletion_vector vector, struct data_file *file,
                                              struct arena *arena, struct error *error);

/* Adds the positions in `bytes`, which begin with the magic number. */
MUST_CHECK enum status deletion_vector_decode(struct span bytes, uint64_t cardinality,
                                              struct row_set *rows, struct error *error);
