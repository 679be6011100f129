/*
 * The code in which rows are held in memory. A value is a varint, which is 0 for null and else one
 * more than the number of bytes that follow. A word leaves off its high zero bytes.
 */
#pragma once

#include "base/buffer.h"
#include "table/memory/row_code.h"

extern const struct row_code packing_exact;
/* Values that are equal pack alike: both zeros, all NaNs, and decimals however they are padded. */
extern const struct row_code packing_canonical;

/* These write a value where there is room and SLACK, and return its end. */

static inline uint8_t *packing_put_header(size_t header, uint8_t *out)
{
    for (; header > INT8_MAX; header >>= 7)
        *out++ = (uint8_t)(header | 0x80);
    *out++ = (uint8_t)header;
    return out;
}

static inline uint8_t *packing_put(struct span bytes, uint8_t *out)
{
    return row_copy(packing_put_header(bytes.size + 1, out), bytes);
}

static inline size_t packing_word_size(uint64_t word)
{
    return sizeof word - (size_t)__builtin_clzll(word | 1) / 8;
}

static inline uint8_t *packing_put_word(uint64_t word, uint8_t *out)
{
    *out = (uint8_t)(packing_word_size(word) + 1);
    memcpy(out + 1, &word, sizeof word);
    return out + 1 + packing_word_size(word);
}

/* For rows that are made by hand. Bytes whose `data` is NULL are null. */
void packing_append(struct buffer *row, struct span bytes);

/* The same for an INT64 or a DOUBLE, or for NULL. */
static inline void packing_append_word(struct buffer *row, const void *word)
{
    packing_append(row, (struct span){word, word ? sizeof(uint64_t) : 0});
}

/* Moves `*at` past one value and returns its bytes, whose `data` is NULL for null. */
static inline struct span packing_take(const uint8_t **at)
{
    const uint8_t *next = *at;
    size_t header = *next++;
    if (UNLIKELY(header > INT8_MAX)) {
        header &= INT8_MAX;
        for (unsigned shift = 7; next[-1] > INT8_MAX; shift += 7)
            header |= (size_t)(*next++ & INT8_MAX) << shift;
    }
    struct span bytes = {header ? next : NULL, header - (header != 0)};
    *at = next + bytes.size;
    return bytes;
}

/* Makes a vector of what packing_take() has given for each row. It points into the same bytes. */
MUST_CHECK enum status packing_unpack(const struct field *field, const struct span *values,
                                      size_t rows, struct arena *arena, struct vector *out,
                                      struct error *error);
