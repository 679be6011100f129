/*
 * Rows as strings of bytes. A code says how to write one value; a struct is then its members, a
 * list its elements, a map its keys and values in turn, and a row its columns, one after another.
 */
#pragma once

#include "value/scalar.h"
#include "value/vector.h"

/* The most that a code may add to the contents of a struct, list or map. */
#define ROW_CODE_FRAME_BYTES 8

struct row_encoder;

struct row_code {
    uint8_t null; /* the one byte of a null */
    /* Sets codes[i] for each entry of a leaf. They lie one after another. */
    enum status (*leaves)(const struct row_encoder *encoder, const struct vector *vector,
                          struct span *codes);
    /* Writes the code of a struct, list or map, and returns its end. */
    uint8_t *(*frame)(struct span contents, uint8_t *out);
};

struct row_encoder {
    const struct row_code *code;
    const struct scalar_options *options;
    struct arena *arena; /* for all results */
    struct error *error;
};

/* As in a vector, rows point at entries, and the one past the last is null. */
struct coded_column {
    struct span *codes;
    size_t entries;
    const uint32_t *slots;
};

/* `wanted` is the vector's field in a schema from conform_schema(). */
MUST_CHECK enum status row_encode_column(const struct row_encoder *encoder, struct vector vector,
                                         const struct field *wanted, struct coded_column *out);

/* Sets `*rows` to `row_count` rows that lie one after another, and an empty one at their end. */
MUST_CHECK enum status row_concatenate(const struct row_encoder *encoder,
                                       const struct coded_column *columns, size_t column_count,
                                       size_t row_count, struct span **rows);

/* Both of those, for vectors of the children of `wanted`. */
MUST_CHECK enum status row_encode(const struct row_encoder *encoder, const struct vector *vectors,
                                  const struct field *wanted, size_t row_count, struct span **rows);

/* Returns the end. Short codes are one move, so both sides need SLACK. */
static inline uint8_t *row_copy(uint8_t *out, struct span bytes)
{
    if (LIKELY(bytes.size <= SLACK / 2))
        memmove(out, bytes.data, SLACK / 2);
    else
        memcpy(out, bytes.data, bytes.size);
    return out + bytes.size;
}
