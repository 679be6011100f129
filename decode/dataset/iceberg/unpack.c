#include "dataset/iceberg/unpack.h"

#include <libdeflate.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "dataset/bounds.h"

#define EXPECTED_RATIO 8

/* Each of these returns ERR_LIMIT if it needs more room than `*size`. */

static enum status try_deflate(bool is_gzip, struct span packed, uint8_t *out, size_t *size)
{
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    if (!state)
        return ERR_MEMORY;
    enum libdeflate_result result =
        (is_gzip ? libdeflate_gzip_decompress : libdeflate_deflate_decompress)(
            state, packed.data, packed.size, out, *size, size);
    libdeflate_free_decompressor(state);
    if (result == LIBDEFLATE_SUCCESS)
        return OK;
    return result == LIBDEFLATE_INSUFFICIENT_SPACE ? ERR_LIMIT : ERR_CORRUPT;
}

static enum status try_snappy(struct span packed, uint8_t *out, size_t *size)
{
    snappy_status result =
        snappy_uncompress((const char *)packed.data, packed.size, (char *)out, size);
    if (result == SNAPPY_OK)
        return OK;
    return result == SNAPPY_BUFFER_TOO_SMALL ? ERR_LIMIT : ERR_CORRUPT;
}

static enum status try_zstd(struct span packed, uint8_t *out, size_t *size)
{
    size_t result = ZSTD_decompress(out, *size, packed.data, packed.size);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        *size = result;
        return OK;
    case ZSTD_error_dstSize_tooSmall:
        return ERR_LIMIT;
    case ZSTD_error_memory_allocation:
        return ERR_MEMORY;
    default:
        return ERR_CORRUPT;
    }
}

static enum status try_unpack(enum packing packing, struct span packed, uint8_t *out, size_t *size)
{
    if (packing == PACKING_SNAPPY)
        return try_snappy(packed, out, size);
    if (packing == PACKING_ZSTD)
        return try_zstd(packed, out, size);
    return try_deflate(packing == PACKING_GZIP, packed, out, size);
}

enum status unpack(enum packing packing, struct span packed, size_t limit, struct buffer *out,
                   struct error *error)
{
    out->size = 0;
    for (size_t room = packed.size * EXPECTED_RATIO + KIB;; room *= 2) {
        size_t size = MIN(room, limit);
        uint8_t *bytes = buffer_reserve(out, size);
        enum status status = bytes ? try_unpack(packing, packed, bytes, &size) : ERR_MEMORY;
        if (status == OK) {
            out->size = size;
            return OK;
        }
        if (status == ERR_MEMORY)
            return error_memory(error);
        if (status == ERR_CORRUPT)
            return FAIL(error, ERR_CORRUPT, "the compressed data is damaged");
        if (room >= limit)
            return FAIL(error, ERR_LIMIT, "unpacks to more than the limit of %zu MiB",
                        MAX_LOG_BYTES / MIB);
    }
}
