/* Decompression of pages. */
#pragma once

#include "parquet/footer.h"

/*
 * Whether `codec` can be read, and can make `size` bytes out of so few. Call this before
 * allocating what a header asks for.
 */
MUST_CHECK enum status codec_check(enum codec codec, size_t stored_size, size_t size,
                                   struct error *error);

/* Writes exactly `size` bytes, or fails. The sizes must have passed codec_check(). */
MUST_CHECK enum status codec_decompress(enum codec codec, struct span stored, uint8_t *out,
                                        size_t size, struct error *error);
