/* Decompression where, unlike in Parquet, nothing says how large the result is. */
#pragma once

#include "base/buffer.h"

enum packing {
    PACKING_DEFLATE,
    PACKING_GZIP,
    PACKING_SNAPPY,
    PACKING_ZSTD,
};

/* Replaces the contents of `out`. `limit` is what is left of MAX_LOG_BYTES for the file. */
MUST_CHECK enum status unpack(enum packing packing, struct span packed, size_t limit,
                              struct buffer *out, struct error *error);
