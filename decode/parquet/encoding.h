/* The encodings of a page's values. */
#pragma once

#include "base/cursor.h"
#include "parquet/page.h"

/*
 * Decodes page->value_count values, at least one, and sets the page's members that describe them.
 * The input has SLACK behind it.
 */
typedef enum status decode_fn(struct cursor *in, const struct type *type, struct page *page,
                              struct error *error);

struct decoder {
    decode_fn *decode;
    bool keeps_input; /* the page points into the encoded bytes */
};

/* Fails if the encoding is unknown or does not go with the type. */
MUST_CHECK enum status encoding_find(enum encoding encoding, enum physical_type physical,
                                     struct decoder *decoder, struct error *error);

decode_fn delta_decode_integers;
decode_fn delta_decode_lengths;
decode_fn delta_decode_prefixes;
decode_fn alp_decode;
