#include "scalar_support.h"
#include "value/literal.h"

#define TYPE(name, kind_, physical_, ...)                                                          \
    static const struct type name = {                                                              \
        .kind = TYPE_##kind_, .physical = PHYSICAL_##physical_, __VA_ARGS__}

TYPE(boolean, BOOLEAN, BOOLEAN, );
TYPE(int32, SIGNED, INT32, );
TYPE(uint64, UNSIGNED, INT64, );
TYPE(half, FLOAT, FIXED, .length = 2);
TYPE(single, FLOAT, FLOAT, );
TYPE(real, FLOAT, DOUBLE, );
TYPE(cents, DECIMAL, INT64, .scale = 2);
TYPE(short_cents, DECIMAL, FIXED, .length = 1, .scale = 2);
TYPE(wide, DECIMAL, FIXED, .length = 16, .scale = 18);
TYPE(any_width, DECIMAL, BYTE_ARRAY, .precision = 40, .scale = 3);
TYPE(date, DATE, INT32, );
TYPE(millis_time, TIME, INT32, );
TYPE(millis, TIMESTAMP, INT64, .utc = true);
TYPE(nanos, TIMESTAMP, INT64, .unit = UNIT_NANOS);
TYPE(int96, TIMESTAMP, INT96, );
TYPE(interval, INTERVAL, FIXED, .length = 12);
TYPE(uuid, UUID, FIXED, .length = 16);
TYPE(string, STRING, BYTE_ARRAY, );
TYPE(two_bytes, BINARY, FIXED, .length = 2);
TYPE(geometry, GEOMETRY, BYTE_ARRAY, );

static const struct {
    const struct type *type;
    const char *text;
    const char *printed; /* NULL if it is refused */
} cases[] = {
    {&boolean, "TRUE", "true"},
    {&boolean, "false", "false"},
    {&boolean, "1", NULL},
    {&int32, "+007", "7"},
    {&int32, "1.50e1", "15"},
    {&int32, "-2147483648", "-2147483648"},
    {&int32, "2147483648", NULL},
    {&int32, "-2147483649", NULL},
    {&int32, "1.5", NULL},
    {&int32, "", NULL},
    {&int32, "-", NULL},
    {&int32, "1 ", NULL},
    {&int32, "1e9999", NULL},
    {&uint64, "-0", "0"},
    {&uint64, "-1", NULL},
    {&uint64, "18446744073709551616", NULL},
    {&real, "NaN", "nan"},
    {&real, "-Infinity", "-inf"},
    {&real, "1.0E10", "10000000000.0"},
    {&real, "1e999", NULL},
    {&real, "0x10", NULL},
    {&real, " 1", NULL},
    {&single, "16777217", "16777216.0"},
    {&single, "1e39", NULL},
    {&half, "65519", "65500.0"},
    {&half, "65520", NULL},
    {&half, "-inf", "-inf"},
    {&cents, ".5", "0.50"},
    {&cents, "-12.300", "-12.30"},
    {&cents, "0.001", NULL},
    {&short_cents, "-1.28", "-1.28"},
    {&short_cents, "1.28", NULL},
    {&wide, "0E-18", "0.000000000000000000"},
    {&wide, "1E-8", "0.000000010000000000"},
    {&any_width, "-1e30", "-1000000000000000000000000000000.000"},
    {&any_width, "99", "99.000"},
    {&date, "2024-2-9", "2024-02-09"},
    {&date, "2024-02-29T00:00", "2024-02-29"},
    {&date, "2023-02-29", NULL},
    {&date, "2024-02-29 01:00", NULL},
    {&date, "01-02-03", NULL},
    {&millis_time, "9:05", "09:05:00"},
    {&millis_time, "13:60:00", NULL},
    {&millis_time, "13:05:09.0001", NULL},
    {&millis_time, "13:05:09.", NULL},
    {&millis, "2024-02-29", "2024-02-29 00:00:00+00:00"},
    {&millis, "2024-02-29T13:05:09.250000Z", "2024-02-29 13:05:09.25+00:00"},
    {&millis, "2024-03-01 00:30:00 +0100", "2024-02-29 23:30:00+00:00"},
    {&millis, "1900-01-01 00:00:00-00:09:21", "1900-01-01 00:09:21+00:00"},
    {&millis, "2024-02-29 24:00:00", NULL},
    {&millis, "2024-02-29 13:05:0901", NULL},
    {&nanos, "2263-01-01", NULL},
    {&nanos, "2024-01-01 00:00:00.0000000001", NULL},
    {&int96, "-0044-03-15T12:00:00.000000001", "-0044-03-15 12:00:00.000000001"},
    {&interval, "P1M", NULL},
    {&interval, "P0M0DT4294968S", NULL},
    {&uuid, "00112233445566778899AABBCCDDEEFF", "00112233-4455-6677-8899-aabbccddeeff"},
    {&uuid, "00112233-4455", NULL},
    {&string, "", ""},
    {&string, "a,b", "a,b"},
    {&two_bytes, "ab", "ab"},
    {&two_bytes, "abc", NULL},
    {&geometry, "POINT (1 2)", NULL},
};

static void other_forms_and_mistakes(void **state)
{
    (void)state;
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const void *value;
        struct error error;
        enum status status =
            literal_parse(cases[i].type, span_of(cases[i].text), &arena, &value, &error);
        if (status != (cases[i].printed ? OK : ERR_CORRUPT))
            fail_msg("\"%s\" gave status %d", cases[i].text, status);
        else if (status == OK)
            assert_text(*cases[i].type, value, cases[i].printed);
        else
            assert_non_null(strstr(error.text, cases[i].text));
    }
    arena_release(&arena);
}

static void printed_values_read_back(void **state)
{
    (void)state;
    static const struct type *const types[] = {
        &int32, &uint64,      &half,   &single, &real,     &cents, &wide,
        &date,  &millis_time, &millis, &nanos,  &interval, &uuid,
    };
    struct arena arena = {0};
    struct error error;
    for (size_t i = 0; i < BATCH * COUNT_OF(types); i++) {
        const struct type *type = types[i % COUNT_OF(types)];
        uint64_t stored[2 + SLACK / sizeof(uint64_t)] = {
            random_up_to_bits(64) ^ -(random_u64() % 2), random_u64()};
        struct span text;
        const void *value;
        assert_int_equal(scalar_write(type, &default_options, stored, 1, &arena, &text, &error),
                         OK);
        if (literal_parse(type, text, &arena, &value, &error) != OK)
            fail_msg("%s", error.text);
        else if (!span_is(text, "nan"))
            assert_memory_equal(value, stored, type_width(type));
        arena_reset(&arena);
    }
    arena_release(&arena);
}

static void moments_keep_their_clock_and_offset(void **state)
{
    (void)state;
    struct moment moment;
    assert_true(literal_parse_moment(SPAN_LITERAL("1970-01-02T00:00:01.5-02"), &moment));
    assert_int_equal(moment.seconds, 86401);
    assert_int_equal(moment.nanos, 500000000);
    assert_true(moment.has_offset);
    assert_int_equal(moment.offset, -7200);
    assert_true(literal_parse_moment(SPAN_LITERAL("1969-12-31"), &moment));
    assert_int_equal(moment.seconds, -86400);
    assert_false(moment.has_offset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_forms_and_mistakes),
        cmocka_unit_test(printed_values_read_back),
        cmocka_unit_test(moments_keep_their_clock_and_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
