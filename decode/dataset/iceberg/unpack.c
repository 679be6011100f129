#include "dataset/iceberg/unpack.h"

#define ZLIB_CONST
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "dataset/bounds.h"

#define STEP_BYTES (64 * KIB)
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define RAW_WINDOW_BITS (-MAX_WBITS)

/* Each of these gives a bare status, and stops as soon as `out` is longer than `limit`. */

static enum status from_deflate(int window_bits, struct span packed, size_t limit,
                                struct buffer *out)
{
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    int result = inflateInit2(&stream, window_bits);
    while (result == Z_OK && out->size <= limit) {
        stream.next_out = buffer_reserve(out, STEP_BYTES);
        stream.avail_out = STEP_BYTES;
        result = stream.next_out ? inflate(&stream, Z_NO_FLUSH) : Z_MEM_ERROR;
        out->size += STEP_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    if (result == Z_OK || result == Z_STREAM_END)
        return OK;
    return result == Z_MEM_ERROR ? ERR_MEMORY : ERR_CORRUPT;
}

static enum status from_zstd(struct span packed, size_t limit, struct buffer *out)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    enum status status = context ? OK : ERR_MEMORY;
    for (size_t awaited = 1; status == OK && (awaited || in.pos < in.size) && out->size <= limit;) {
        ZSTD_outBuffer step = {buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0};
        awaited = step.dst ? ZSTD_decompressStream(context, &step, &in) : 0;
        out->size += step.pos;
        if (!step.dst || ZSTD_getErrorCode(awaited) == ZSTD_error_memory_allocation)
            status = ERR_MEMORY;
        else if (ZSTD_isError(awaited) || (awaited && in.pos == in.size && !step.pos))
            status = ERR_CORRUPT;
    }
    ZSTD_freeDCtx(context);
    return status;
}

static enum status from_snappy(struct span packed, size_t limit, struct buffer *out)
{
    const char *bytes = (const char *)packed.data;
    size_t size;
    /* Checked first, so that a false length takes no memory. */
    if (snappy_validate_compressed_buffer(bytes, packed.size) != SNAPPY_OK ||
        snappy_uncompressed_length(bytes, packed.size, &size) != SNAPPY_OK)
        return ERR_CORRUPT;
    if (size > limit)
        return ERR_LIMIT;
    char *room = (char *)buffer_reserve(out, size);
    if (!room)
        return ERR_MEMORY;
    out->size = size;
    return snappy_uncompress(bytes, packed.size, room, &size) == SNAPPY_OK ? OK : ERR_CORRUPT;
}

enum status unpack(enum packing packing, struct span packed, size_t limit, struct buffer *out,
                   struct error *error)
{
    out->size = 0;
    int window_bits = packing == PACKING_GZIP ? GZIP_WINDOW_BITS : RAW_WINDOW_BITS;
    enum status status = packing == PACKING_SNAPPY ? from_snappy(packed, limit, out)
                         : packing == PACKING_ZSTD ? from_zstd(packed, limit, out)
                                                   : from_deflate(window_bits, packed, limit, out);
    if (status == ERR_MEMORY)
        return error_memory(error);
    if (status == ERR_CORRUPT)
        return FAIL(error, ERR_CORRUPT, "the compressed data is damaged");
    if (status == ERR_LIMIT || out->size > limit)
        return FAIL(error, ERR_LIMIT, "unpacks to more than the limit of %zu MiB",
                    MAX_LOG_BYTES / MIB);
    return OK;
}
