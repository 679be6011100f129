/* What value/scalar.c hands to the writer of each type, and those writers. */
#pragma once

#include "base/cpu.h"
#include "value/scalar.h"

/* Few enough for a writer to keep its steps' results on the stack, in the first-level cache. */
#define CHUNK_VALUES 512

/* One to CHUNK_VALUES values of a call to scalar_write() or scalar_measure(). */
struct scalar_chunk {
    const struct type *type;
    const struct scalar_options *options;
    const uint8_t *values;
    size_t count;
    struct arena *arena;
    struct error *error;
};

typedef enum status chunk_write(const struct scalar_chunk *chunk, struct span *cells);
typedef enum status chunk_measure(const struct scalar_chunk *chunk, uint32_t *sizes);

/* Sizes by way of the text, for rare values that have no cheaper way. */
MUST_CHECK static inline enum status chunk_measure_text(const struct scalar_chunk *chunk,
                                                        chunk_write *write, uint32_t *sizes)
{
    struct span cells[CHUNK_VALUES];
    memset(cells, 0, chunk->count * sizeof *cells);
    TRY(write(chunk, cells));
    for (size_t i = 0; i < chunk->count; i++)
        sizes[i] = (uint32_t)cells[i].size;
    return OK;
}

/* Values that hold a document: WKB as WKT, and BSON as compact JSON. */
chunk_write wkt_write, bson_json_write;

/* Integers and decimals. */
struct number_kernels {
    chunk_write *write;
    chunk_measure *measure;
};
KERNEL_DECLARE(number_kernels);

/* The decimals that are too long for number_kernels, which passes them on. */
struct decimal_kernels {
    chunk_write *write;
    chunk_measure *measure;
};
KERNEL_DECLARE(decimal_kernels);

struct float_kernels {
    chunk_write *write;
};
KERNEL_DECLARE(float_kernels);

struct time_kernels {
    chunk_write *write; /* DATE, TIME, TIMESTAMP */
    chunk_measure *measure;
};
KERNEL_DECLARE(time_kernels);

struct binary_kernels {
    chunk_write *write; /* as hex or base64 */
    chunk_measure *measure;
    chunk_write *write_uuids;
};
KERNEL_DECLARE(binary_kernels);
