/* What the tests of value/scalar.h share. */
#pragma once

#include "../support.h"

#include "value/scalar.h"

/* More than two chunks, and not a whole number of vectors. */
#define BATCH 1101

typedef char expected_text[128];

static const struct scalar_options default_options;

/* Of 1 to `most_bits` bits, each length as likely as the next. */
static inline uint64_t random_up_to_bits(unsigned most_bits)
{
    unsigned bits = 1 + (unsigned)(random_u64() % most_bits);
    return random_u64() >> (64 - bits);
}

/* Checks text and size at every CPU level. The results get no room to spare. */
static inline void assert_texts(struct type type, const struct scalar_options *options,
                                const void *values, size_t count, const char *const *expected)
{
    struct arena arena = {0};
    struct error error;
    struct span padded = arena_copy(&arena, (struct span){values, count * type_width(&type)});
    for (cpu_level = CPU_BASELINE; cpu_level <= cpu_detect(); cpu_level++) {
        struct span *cells = test_calloc(count, sizeof *cells);
        uint32_t *sizes = test_calloc(count, sizeof *sizes);
        assert_int_equal(scalar_write(&type, options, padded.data, count, &arena, cells, &error),
                         OK);
        assert_int_equal(scalar_measure(&type, options, padded.data, count, &arena, sizes, &error),
                         OK);
        for (size_t i = 0; i < count; i++)
            if (!span_is(cells[i], expected[i]) || sizes[i] != cells[i].size)
                fail_msg("%s, value %zu: wrote %.*s, measured %u, expected %s",
                         cpu_level_name(cpu_level), i, SPAN_PRINT(cells[i]), sizes[i], expected[i]);
        test_free(cells);
        test_free(sizes);
    }
    cpu_level = cpu_detect();
    arena_release(&arena);
}

static inline void assert_batch(struct type type, const struct scalar_options *options,
                                const void *values, expected_text *texts)
{
    const char *expected[BATCH];
    for (size_t i = 0; i < BATCH; i++)
        expected[i] = texts[i];
    assert_texts(type, options, values, BATCH, expected);
}

static inline void assert_text(struct type type, const void *value, const char *expected)
{
    assert_texts(type, &default_options, value, 1, &expected);
}

/* For INT32 and INT64 alike, as the low bytes come first. */
static inline void assert_integer(struct type type, int64_t value, const char *expected)
{
    assert_text(type, &value, expected);
}

/* Bytes from pairs of hex digits, with SLACK behind them. */
static inline struct span from_hex(struct arena *arena, const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *bytes = arena_alloc(arena, size, 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return (struct span){bytes, size};
}
