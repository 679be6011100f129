#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include "base/buffer.h"
#include "parquet/codec.h"
#include "support.h"

#define ROOM(size) (2 * (size) + 100)

static void put_big_endian(struct buffer *out, size_t number)
{
    buffer_append(out, &(uint32_t){__builtin_bswap32((uint32_t)number)}, sizeof(uint32_t));
}

static void compress(enum codec codec, const uint8_t *data, size_t size, struct buffer *out)
{
    size_t room = ROOM(size);
    char *end = (char *)buffer_reserve(out, room);
    if (codec == CODEC_SNAPPY) {
        snappy_compress((const char *)data, size, end, &room);
        out->size += room;
    } else if (codec == CODEC_GZIP) {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
        out->size += libdeflate_gzip_compress(compressor, data, size, end, room);
        libdeflate_free_compressor(compressor);
    } else if (codec == CODEC_ZSTD) {
        out->size += ZSTD_compress(end, room, data, size, 1);
    } else {
        out->size += (size_t)LZ4_compress_default((const char *)data, end, (int)size, (int)room);
    }
}

static enum status expand(enum codec codec, struct span stored, uint8_t *out, size_t size)
{
    struct error error;
    TRY(codec_check(codec, stored.size, size, &error));
    return codec_decompress(codec, stored, out, size, &error);
}

/* Only the whole input gives the data, and only at its true size. */
static void check(enum codec codec, struct span stored, const uint8_t *data, size_t size)
{
    uint8_t *out = malloc(size + 1);
    assert_int_equal(expand(codec, stored, out, size), OK);
    assert_memory_equal(out, data, size);
    assert_int_equal(expand(codec, stored, out, size + 1), ERR_CORRUPT);
    assert_int_equal(expand(codec, stored, out, size - 1), ERR_CORRUPT);
    stored.size--;
    assert_int_equal(expand(codec, stored, out, size), ERR_CORRUPT);
    free(out);
}

/* Zeros compress as far as each format can, which is what codec_check() must let through. */
static void reads_each_codec_at_its_best_ratio(void **state)
{
    (void)state;
    static const enum codec codecs[] = {CODEC_SNAPPY, CODEC_GZIP, CODEC_ZSTD, CODEC_LZ4,
                                        CODEC_LZ4_RAW};
    static uint8_t data[4 * MIB] = "something first";
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        struct buffer stored = {0};
        compress(codecs[i], data, sizeof data, &stored);
        check(codecs[i], buffer_span(&stored), data, sizeof data);
        struct error error;
        assert_int_equal(codec_check(codecs[i], stored.size, 8 * sizeof data, &error), ERR_CORRUPT);
        buffer_release(&stored);
    }
}

static const uint8_t text[] = "one two three one two three";

static void reads_brotli(void **state)
{
    (void)state;
    check(CODEC_BROTLI, SPAN_LITERAL("\x60\x00\x10one two\x03"), text, 7);
}

static void reads_several_members_and_frames(void **state)
{
    (void)state;
    static const enum codec codecs[] = {CODEC_GZIP, CODEC_ZSTD};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        struct buffer stored = {0};
        compress(codecs[i], text, 10, &stored);
        compress(codecs[i], text + 10, sizeof text - 10, &stored);
        check(codecs[i], buffer_span(&stored), text, sizeof text);
        buffer_release(&stored);
    }
}

static void put_hadoop_block(struct buffer *out, size_t start, size_t end)
{
    struct buffer block = {0};
    compress(CODEC_LZ4, text + start, end - start, &block);
    put_big_endian(out, block.size);
    buffer_append_span(out, buffer_span(&block));
    buffer_release(&block);
}

static void reads_hadoop_frames_of_several_blocks(void **state)
{
    (void)state;
    struct buffer stored = {0};
    put_big_endian(&stored, 5);
    put_hadoop_block(&stored, 0, 5);
    put_big_endian(&stored, sizeof text - 5);
    put_hadoop_block(&stored, 5, 12);
    put_hadoop_block(&stored, 12, sizeof text);
    check(CODEC_LZ4, buffer_span(&stored), text, sizeof text);
    buffer_release(&stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_codec_at_its_best_ratio),
        cmocka_unit_test(reads_brotli),
        cmocka_unit_test(reads_several_members_and_frames),
        cmocka_unit_test(reads_hadoop_frames_of_several_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
