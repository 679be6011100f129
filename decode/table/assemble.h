/* From a field's recipe and its columns' levels to a vector. */
#pragma once

#include "parquet/column_set.h"
#include "value/vector.h"

struct supplier;

/* The batch that `columns` or else `supplier` has started. */
struct assembly {
    struct column_set *columns;
    struct supplier *supplier;
    struct arena *arena;
    uint64_t first_row; /* in the file */
    size_t rows;
};

MUST_CHECK enum status assemble(const struct assembly *assembly, const struct field *field,
                                struct vector *out, struct error *error);
