/*
 * Page headers, and pages decoded to a form in which any value can be found at once: whatever
 * the encoding, values end up as a packed array, as offsets into bytes, or as dictionary indices.
 */
#pragma once

#include "parquet/footer.h"
#include "parquet/rle.h"

enum page_kind {
    PAGE_DATA,
    PAGE_INDEX,
    PAGE_DICTIONARY,
    PAGE_DATA_V2,
};

struct page_header {
    enum page_kind kind; /* readers pass over kinds that they do not know */
    uint32_t header_size;
    uint32_t stored_size;
    uint32_t uncompressed_size;
    uint32_t level_count; /* num_values */
    uint32_t rows;        /* v2 */
    uint32_t nulls;       /* v2 */
    uint32_t crc;
    bool has_crc;
    bool compressed; /* v2 may say no in a compressed chunk */
    enum encoding encoding;
    enum encoding definition_encoding; /* v1 */
    enum encoding repetition_encoding;
    uint32_t definition_size; /* v2 */
    uint32_t repetition_size;
};

/* On failure, `*truncated` says whether more bytes could help. Sizes are checked against limits. */
MUST_CHECK enum status page_header_parse(struct span bytes, struct page_header *header,
                                         bool *truncated, struct error *error);

/* Immutable. Every array and every byte string in it has SLACK behind it. */
struct page {
    size_t memory;        /* bytes of heap, for the cache */
    uint32_t level_count; /* equals value_count in a dictionary page */
    uint32_t value_count; /* levels at the maximum; if that is all of them, skip `definition` */
    uint32_t row_starts;  /* levels of repetition 0; level_count if the leaf does not repeat */
    struct rle_runs definition; /* BIT_PACKED levels are converted; both hold level_count levels, */
    struct rle_runs repetition; /* none of them above the leaf's maximum */

    bool uses_dictionary;
    struct rle_runs indices; /* not checked yet, in number or in range */

    /* Otherwise value_count values: an array as value/type.h has it, but for BYTE_ARRAY ... */
    const uint8_t *values;
    /* ... where value i is values[offsets[i]] up to values[offsets[i + 1] - gap]. */
    const uint32_t *offsets;
    uint32_t gap; /* 4 where PLAIN's lengths lie between the values, else 0 */
};

/* Verifies, decompresses and decodes a data or dictionary page. `stored` is not kept. */
MUST_CHECK enum status page_decode(const struct page_header *header, struct span stored,
                                   const struct leaf *leaf, enum codec codec, struct page **page,
                                   struct error *error);

/* A page and all that it points to go with one call. Takes void, to be a cache's `destroy`. */
void page_free(void *page);
