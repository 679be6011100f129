#include <math.h>

#include "packing.h"
#include "parquet/page.h"
#include "support.h"

#define MINIBLOCK 32
#define MINIBLOCKS 4
#define WORDS 1024

static struct error error;

static struct page *decode_as(const struct leaf *leaf, struct page_header header, struct span bytes)
{
    struct page *page = NULL;
    header.stored_size = header.uncompressed_size = (uint32_t)bytes.size;
    return page_decode(&header, bytes, leaf, CODEC_NONE, &page, &error) == OK ? page : NULL;
}

/* A page of a required column. FIXED is given as its length, negated. */
static struct page *decode(int physical, enum encoding encoding, size_t count, struct span bytes)
{
    const struct leaf leaf = {.type.physical = physical < 0 ? PHYSICAL_FIXED : physical,
                              .type.length = -physical};
    return decode_as(&leaf, (struct page_header){.level_count = count, .encoding = encoding},
                     bytes);
}

static void expect_values(struct page *page, const void *values, size_t size)
{
    assert_non_null(page);
    assert_memory_equal(page->values, values, size);
    page_free(page);
}

static void expect_failure(const struct page *page, enum status status, const char *words)
{
    assert_null(page);
    assert_int_equal(error.status, status);
    assert_non_null(strstr(error.text, words));
}

static void reads_the_delta_examples(void **state)
{
    (void)state;
    expect_values(decode(PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 5,
                         SPAN_LITERAL("\x08\x01\x05\x02\x02\x00")),
                  (int32_t[]){1, 2, 3, 4, 5}, 5 * sizeof(int32_t));
    expect_values(decode(PHYSICAL_INT64, ENCODING_DELTA_BINARY_PACKED, 8,
                         SPAN_LITERAL("\x08\x01\x08\x0e\x03\x02\xc0\x3f")),
                  (int64_t[]){7, 5, 3, 1, 2, 3, 4, 5}, 8 * sizeof(int64_t));
}

/* Makes `count` values whose deltas have that width, in miniblocks of `step`. */
static void make_deltas(unsigned width, size_t step, size_t count, uint64_t *values,
                        struct buffer *out)
{
    put_varint(out, MINIBLOCKS * step);
    put_varint(out, MINIBLOCKS);
    put_varint(out, count);
    put_zigzag(out, values[0] = random_u64());
    uint64_t least = 0;
    for (size_t done = 1, miniblock = 0; done < count; miniblock++) {
        if (miniblock % MINIBLOCKS == 0) {
            put_zigzag(out, least = random_u64());
            for (size_t i = 0; i < MINIBLOCKS; i++)
                buffer_append_byte(out, done + i * step < count ? (uint8_t)width : 0xff);
        }
        uint64_t deltas[10 * MINIBLOCK];
        for (size_t i = 0; i < step; i++, done++) {
            deltas[i] = low_bits(random_u64(), width);
            if (done < count)
                values[done] = values[done - 1] + least + deltas[i];
        }
        put_packed(out, deltas, step, width);
    }
}

static void sums_deltas_of_every_width(void **state)
{
    (void)state;
    for (unsigned width = 0; width <= 64; width++) {
        uint64_t wide[1500];
        uint32_t narrow[COUNT_OF(wide)];
        size_t count = 1 + random_below(COUNT_OF(wide));
        struct buffer bytes = {0};
        make_deltas(width, width % 2 ? MINIBLOCK : 10 * MINIBLOCK, count, wide, &bytes);
        for (size_t i = 0; i < count; i++)
            narrow[i] = (uint32_t)wide[i];
        FOR_EACH_CPU_LEVEL {
            const enum encoding delta = ENCODING_DELTA_BINARY_PACKED;
            expect_values(decode(PHYSICAL_INT64, delta, count, buffer_span(&bytes)), wide,
                          count * sizeof *wide);
            expect_values(decode(PHYSICAL_INT32, delta, count, buffer_span(&bytes)), narrow,
                          count * sizeof *narrow);
        }
        buffer_release(&bytes);
    }
}

static void reads_the_prefix_example(void **state)
{
    (void)state;
    struct page *page = decode(PHYSICAL_BYTE_ARRAY, ENCODING_DELTA_BYTE_ARRAY, 4,
                               SPAN_LITERAL("\x08\x01\x04\x00\x03\x03\x44\x01\x00"
                                            "\x08\x01\x04\x08\x03\x03\x70\x00\x00"
                                            "axislebabbleyhood"));
    assert_non_null(page);
    assert_memory_equal(page->offsets, ((uint32_t[]){0, 4, 8, 14, 22}), 5 * sizeof(uint32_t));
    expect_values(page, "axisaxlebabblebabyhood", 22);
}

/* Lengths of up to 8 bits, as one block of one miniblock. */
static void put_lengths(struct buffer *out, const uint64_t *lengths, size_t count)
{
    uint64_t deltas[WORDS] = {0};
    for (size_t i = 1; i < count; i++)
        deltas[i - 1] = lengths[i] - lengths[i - 1] + UINT8_MAX;
    put_varint(out, WORDS);
    put_varint(out, 1);
    put_varint(out, count);
    put_zigzag(out, lengths[0]);
    put_zigzag(out, -(uint64_t)UINT8_MAX);
    buffer_append_byte(out, 9);
    put_packed(out, deltas, WORDS, 9);
}

static void joins_prefixes_of_any_length(void **state)
{
    (void)state;
    uint64_t prefixes[WORDS];
    uint64_t suffixes[WORDS];
    uint8_t word[UINT8_MAX];
    struct buffer words = {0};
    struct buffer tails = {0};
    for (size_t i = 0, size = 0; i < WORDS; i++) {
        prefixes[i] = random_below(2) ? size : random_below(size + 1);
        suffixes[i] = random_below(sizeof word - prefixes[i] + 1) >> random_below(6);
        for (size = prefixes[i]; size < prefixes[i] + suffixes[i]; size++)
            buffer_append_byte(&tails, word[size] = (uint8_t)random_u64());
        buffer_append(&words, word, size);
    }
    struct buffer bytes = {0};
    put_lengths(&bytes, prefixes, WORDS);
    put_lengths(&bytes, suffixes, WORDS);
    buffer_append_span(&bytes, buffer_span(&tails));
    FOR_EACH_CPU_LEVEL {
        expect_values(
            decode(PHYSICAL_BYTE_ARRAY, ENCODING_DELTA_BYTE_ARRAY, WORDS, buffer_span(&bytes)),
            words.data, words.size);
    }
    buffer_release(&words);
    buffer_release(&tails);
    buffer_release(&bytes);
}

static void joins_streams_of_any_width(void **state)
{
    (void)state;
    for (int width = 1; width <= 17; width++) {
        uint8_t streams[17 * 300];
        uint8_t values[sizeof streams];
        size_t count = 200 + random_below(100);
        for (size_t i = 0; i < count * width; i++)
            streams[i % width * count + i / width] = values[i] = (uint8_t)random_u64();
        FOR_EACH_CPU_LEVEL {
            struct span bytes = {streams, count * width};
            expect_values(decode(-width, ENCODING_BYTE_STREAM_SPLIT, count, bytes), values,
                          bytes.size);
        }
    }
}

static void unpacks_booleans(void **state)
{
    (void)state;
    uint8_t bits[40];
    uint8_t values[8 * sizeof bits - 3];
    for (size_t i = 0; i < sizeof bits; i++)
        bits[i] = (uint8_t)random_u64();
    for (size_t i = 0; i < sizeof values; i++)
        values[i] = bits[i / 8] >> i % 8 & 1;
    FOR_EACH_CPU_LEVEL {
        struct span bytes = {bits, sizeof bits};
        expect_values(decode(PHYSICAL_BOOLEAN, ENCODING_PLAIN, sizeof values, bytes), values,
                      sizeof values);
    }
}

/* A page of one vector of four values, up to its exceptions. */
static void put_alp(struct buffer *out, struct span parameters, const uint64_t *deltas,
                    unsigned width)
{
    buffer_append_span(out, SPAN_LITERAL("\x00\x00\x0a\x04\x00\x00\x00\x04\x00\x00\x00"));
    buffer_append_span(out, parameters);
    buffer_append_byte(out, (uint8_t)width);
    put_packed(out, deltas, 4, width);
}

static void reads_the_alp_examples(void **state)
{
    (void)state;
    const double doubles[] = {1500.0, NAN, 2500.0, 333.5};
    struct buffer with_exception = {0};
    put_alp(&with_exception, SPAN_LITERAL("\x04\x03\x01\x00\x07\x0d\x00\x00\x00\x00\x00\x00"),
            (uint64_t[]){11665, 11665, 21665, 0}, 15);
    buffer_append(&with_exception, &(uint16_t){1}, sizeof(uint16_t));
    buffer_append(&with_exception, &doubles[1], sizeof(double));
    assert_int_equal(with_exception.size, 7 + 4 + 31);

    const float floats[] = {123 * 1e-2F, 456 * 1e-2F, 789 * 1e-2F, 12 * 1e-2F};
    struct buffer plain = {0};
    put_alp(&plain, SPAN_LITERAL("\x02\x00\x00\x00\x0c\x00\x00\x00"),
            (uint64_t[]){111, 444, 777, 0}, 10);

    FOR_EACH_CPU_LEVEL {
        expect_values(decode(PHYSICAL_DOUBLE, ENCODING_ALP, 4, buffer_span(&with_exception)),
                      doubles, sizeof doubles);
        expect_values(decode(PHYSICAL_FLOAT, ENCODING_ALP, 4, buffer_span(&plain)), floats,
                      sizeof floats);
    }
    with_exception.data[with_exception.size - 10] = 4;
    expect_failure(decode(PHYSICAL_DOUBLE, ENCODING_ALP, 4, buffer_span(&with_exception)),
                   ERR_CORRUPT, "exception is at 4 in a vector of 4");
    plain.data[11] = 11;
    expect_failure(decode(PHYSICAL_FLOAT, ENCODING_ALP, 4, buffer_span(&plain)), ERR_CORRUPT,
                   "exponent 11");
    buffer_release(&with_exception);
    buffer_release(&plain);
}

static void reads_the_bit_packed_example_as_levels(void **state)
{
    (void)state;
    struct leaf leaf = {.type.physical = PHYSICAL_INT32, .max_definition = 7};
    const struct page_header header = {.level_count = 8,
                                       .definition_encoding = ENCODING_BIT_PACKED};
    const struct span bytes = SPAN_LITERAL("\x05\x39\x77wxyz");
    struct page *page = decode_as(&leaf, header, bytes);
    assert_non_null(page);
    uint8_t levels[8 + SLACK];
    assert_true(rle_read_u8(&page->definition, &(struct rle_position){0}, 8, levels));
    assert_memory_equal(levels, ((uint8_t[]){0, 1, 2, 3, 4, 5, 6, 7}), 8);
    assert_int_equal(page->value_count, 1);
    expect_values(page, "wxyz", 4);

    leaf.max_definition = 6;
    expect_failure(decode_as(&leaf, header, bytes), ERR_CORRUPT, "level is 7");
}

static void names_what_is_wrong(void **state)
{
    (void)state;
    const struct {
        int physical;
        enum encoding encoding;
        size_t count;
        struct span bytes;
        const char *words;
    } cases[] = {
        {PHYSICAL_INT64, ENCODING_PLAIN, 2, SPAN_LITERAL("123456789"), "need 16 bytes"},
        {PHYSICAL_BOOLEAN, ENCODING_PLAIN, 9, SPAN_LITERAL("1"), "need 2 bytes"},
        {PHYSICAL_BYTE_ARRAY, ENCODING_PLAIN, 1, SPAN_LITERAL("\x02\0\0\0x"), "ends at byte 6"},
        {PHYSICAL_BYTE_ARRAY, ENCODING_PLAIN, 2, SPAN_LITERAL("\x04\0\0\0wxyz"), "value 2 of 2"},
        {PHYSICAL_BYTE_ARRAY, ENCODING_PLAIN, INT32_MAX, SPAN_LITERAL("1234"), "values need"},
        {PHYSICAL_BOOLEAN, ENCODING_RLE, 1, SPAN_LITERAL("\x02\0\0\0\x02\x02"), "booleans"},
        {PHYSICAL_INT32, ENCODING_RLE_DICTIONARY, 1, SPAN_LITERAL("\x21"), "33 bits"},
        {PHYSICAL_FLOAT, ENCODING_BYTE_STREAM_SPLIT, 1, SPAN_LITERAL("12345678"), "needs 4"},
        {PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 2, SPAN_LITERAL("\x08\x00\x02\x00"),
         "0 miniblocks"},
        {PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 3, SPAN_LITERAL("\x08\x01\x02\x00\0\0"),
         "hold 2 values"},
        {PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 2, SPAN_LITERAL("\x08\x01\x02\x00\0\x41"),
         "65 bits"},
        {PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 2, SPAN_LITERAL("\x08\x01\x02\x00\0\x01"),
         "end before"},
        {PHYSICAL_INT32, ENCODING_DELTA_BINARY_PACKED, 1 << 28,
         SPAN_LITERAL("\x08\x01\x80\x80\x80\x80\x01\x00\0\0"), "cannot hold"},
        {PHYSICAL_BYTE_ARRAY, ENCODING_DELTA_LENGTH_BYTE_ARRAY, 1, SPAN_LITERAL("\x08\x01\x01\x01"),
         "need 4294967295 bytes"},
        {PHYSICAL_BYTE_ARRAY, ENCODING_DELTA_BYTE_ARRAY, 1,
         SPAN_LITERAL("\x08\x01\x01\x02\x08\x01\x01\x00"), "shares 1 bytes"},
        {-2, ENCODING_DELTA_BYTE_ARRAY, 1, SPAN_LITERAL("\x08\x01\x01\x00\x08\x01\x01\x02x"),
         "has 1 bytes, not 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(decode(cases[i].physical, cases[i].encoding, cases[i].count, cases[i].bytes),
                       ERR_CORRUPT, cases[i].words);
    expect_failure(decode(PHYSICAL_INT32, ENCODING_ALP, 1, SPAN_LITERAL("1234")), ERR_UNSUPPORTED,
                   "ALP");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_delta_examples),
        cmocka_unit_test(sums_deltas_of_every_width),
        cmocka_unit_test(reads_the_prefix_example),
        cmocka_unit_test(joins_prefixes_of_any_length),
        cmocka_unit_test(joins_streams_of_any_width),
        cmocka_unit_test(unpacks_booleans),
        cmocka_unit_test(reads_the_alp_examples),
        cmocka_unit_test(reads_the_bit_packed_example_as_levels),
        cmocka_unit_test(names_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
