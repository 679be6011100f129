#include "parquet/codec.h"

#include <brotli/decode.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lz4frame.h>
#include <snappy-c.h>
#include <stdatomic.h>
#include <zstd.h>

#include "base/bounds.h"
#include "base/cursor.h"
#include "parquet/names.h"

/* Each decompressor returns how many bytes it wrote, at most `room`, or one of these. */
#define DAMAGED SIZE_MAX
#define NO_MEMORY (SIZE_MAX - 1)

static size_t copy(struct span stored, uint8_t *out, size_t room)
{
    if (stored.size > room)
        return DAMAGED;
    memcpy(out, stored.data, stored.size);
    return stored.size;
}

static size_t from_snappy(struct span stored, uint8_t *out, size_t room)
{
    snappy_status result =
        snappy_uncompress((const char *)stored.data, stored.size, (char *)out, &room);
    return result == SNAPPY_OK ? room : DAMAGED;
}

static size_t from_gzip(struct span stored, uint8_t *out, size_t room)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return NO_MEMORY;
    size_t done = 0;
    /* Some writers store a zlib stream, and Arrow reads that too. */
    bool is_gzip = span_starts_with(stored, "\x1f\x8b");
    for (struct cursor members = cursor_over(stored); members.left && done < room;) {
        size_t taken;
        size_t written;
        if ((is_gzip ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex)(
                decompressor, members.at, members.left, out + done, room - done, &taken,
                &written) != LIBDEFLATE_SUCCESS) {
            done = DAMAGED;
            break;
        }
        cursor_take(&members, taken);
        done += written;
    }
    libdeflate_free_decompressor(decompressor);
    return done;
}

static size_t from_brotli(struct span stored, uint8_t *out, size_t room)
{
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state)
        return NO_MEMORY;
    size_t unused = room;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &stored.size, &stored.data, &unused, &out, NULL);
    BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
    BrotliDecoderDestroyInstance(state);

    if (result == BROTLI_DECODER_RESULT_SUCCESS)
        return room - unused;
    bool no_memory = code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
                     code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES;
    return no_memory ? NO_MEMORY : DAMAGED;
}

static size_t from_lz4_block(struct span stored, uint8_t *out, size_t room)
{
    int written =
        LZ4_decompress_safe((const char *)stored.data, (char *)out, (int)stored.size, (int)room);
    return written < 0 ? DAMAGED : (size_t)written;
}

/* A Hadoop frame is its decompressed size, then blocks that each follow their stored size. */
static size_t from_hadoop_frames(struct span stored, uint8_t *out, size_t room)
{
    struct cursor in = cursor_over(stored);
    size_t done = 0;
    while (in.left && done < room) {
        size_t end = done + cursor_u32_big(&in);
        if (end > room)
            return DAMAGED;
        while (done < end) {
            struct span block = cursor_take(&in, cursor_u32_big(&in));
            size_t written = from_lz4_block(block, out + done, end - done);
            if (in.failed || written == DAMAGED)
                return DAMAGED;
            done += written;
        }
    }
    return done;
}

static size_t from_lz4_frames(struct span stored, uint8_t *out, size_t room)
{
    LZ4F_dctx *context;
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
        return NO_MEMORY;
    size_t done = 0;
    size_t awaited = 0;
    for (struct cursor in = cursor_over(stored); in.left && !awaited;) {
        size_t taken = in.left;
        size_t written = room - done;
        awaited = LZ4F_decompress(context, out + done, &written, in.at, &taken, NULL);
        cursor_take(&in, taken);
        done += written;
    }
    LZ4F_freeDecompressionContext(context);
    if (strcmp(LZ4F_getErrorName(awaited), "ERROR_allocation_failed") == 0)
        return NO_MEMORY;
    return awaited ? DAMAGED : done;
}

/*
 * Nothing says which form a writer meant. parquet-mr has Hadoop's frames, early parquet-cpp a bare
 * block, and parquet-go and early arrow-rs the frames of LZ4 itself, which no block starts like.
 */
static size_t from_any_lz4(struct span stored, uint8_t *out, size_t room)
{
    if (from_hadoop_frames(stored, out, room) == room)
        return room;
    return span_starts_with(stored, "\x04\x22\x4d\x18") ? from_lz4_frames(stored, out, room)
                                                        : from_lz4_block(stored, out, room);
}

/*
 * A context takes longer to make than a small page takes to decompress. One for each thread would
 * be hundreds in a busy mount, so a few are shared.
 */
static ZSTD_DCtx *_Atomic spare_contexts[32];

static ZSTD_DCtx *take_context(void)
{
    for (size_t i = 0; i < COUNT_OF(spare_contexts); i++) {
        ZSTD_DCtx *context = spare_contexts[i] ? atomic_exchange(&spare_contexts[i], NULL) : NULL;
        if (context)
            return context;
    }
    return ZSTD_createDCtx();
}

static void leave_context(ZSTD_DCtx *context)
{
    for (size_t i = 0; i < COUNT_OF(spare_contexts) && context; i++)
        context = atomic_exchange(&spare_contexts[i], context);
    ZSTD_freeDCtx(context);
}

static size_t from_zstd(struct span stored, uint8_t *out, size_t room)
{
    ZSTD_DCtx *context = take_context();
    if (!context)
        return NO_MEMORY;
    size_t written = ZSTD_decompressDCtx(context, out, room, stored.data, stored.size);
    leave_context(context);
    return ZSTD_isError(written) ? DAMAGED : written;
}

static const struct {
    size_t (*decompress)(struct span stored, uint8_t *out, size_t room);
    size_t best_ratio; /* the most that the codec's format can make of one byte */
} codecs[] = {
    [CODEC_NONE] = {copy, 1},
    [CODEC_SNAPPY] = {from_snappy, 22},
    [CODEC_GZIP] = {from_gzip, 1032},
    [CODEC_BROTLI] = {from_brotli, MAX_PAGE_BYTES},
    [CODEC_LZ4] = {from_any_lz4, 255},
    [CODEC_ZSTD] = {from_zstd, 32768},
    [CODEC_LZ4_RAW] = {from_lz4_block, 255},
};

enum status codec_check(enum codec codec, size_t stored_size, size_t size, struct error *error)
{
    if ((size_t)codec >= COUNT_OF(codecs))
        return FAIL(error, ERR_UNSUPPORTED, "compression codec number %u is not supported",
                    (unsigned)codec);
    if (!codecs[codec].decompress)
        return FAIL(error, ERR_UNSUPPORTED, "%s compression is not supported", codec_name(codec));
    if (size > stored_size * codecs[codec].best_ratio)
        return FAIL(error, ERR_CORRUPT, "%zu bytes of %s data cannot hold the %zu bytes declared",
                    stored_size, codec_name(codec), size);
    return OK;
}

enum status codec_decompress(enum codec codec, struct span stored, uint8_t *out, size_t size,
                             struct error *error)
{
    /* For nothing, some writers store an empty stream and others no bytes at all. */
    size_t written = size ? codecs[codec].decompress(stored, out, size) : 0;
    if (written == NO_MEMORY)
        return error_memory(error);
    if (written == DAMAGED)
        return FAIL(error, ERR_CORRUPT,
                    "the %s data is damaged, or holds more than the %zu bytes declared",
                    codec_name(codec), size);
    if (written != size)
        return FAIL(error, ERR_CORRUPT, "the %s data holds %zu bytes, but %zu are declared",
                    codec_name(codec), written, size);
    return OK;
}
