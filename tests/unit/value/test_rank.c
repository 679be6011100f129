#include <math.h>

#include "../support.h"
#include "base/compiler.h"
#include "value/numeral.h"
#include "value/rank.h"

#define COUNT 131

static const struct type types[] = {
    {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT32},
    {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT64},
    {.kind = TYPE_UNSIGNED, .physical = PHYSICAL_INT32},
    {.kind = TYPE_UNSIGNED, .physical = PHYSICAL_INT64},
    {.kind = TYPE_FLOAT, .physical = PHYSICAL_FIXED, .length = 2},
    {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT},
    {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
    {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 1},
    {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 8},
    {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 9},
    {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 16},
};

static void test_known_answers(void **state)
{
    (void)state;
    const struct type doubles = {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE};
    const double values[6 + SLACK] = {-INFINITY, -1e-300, -0.0, 0.0, INFINITY, NAN};
    const struct type shorts = {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 2};
    const uint8_t bytes[6 + SLACK] = {0xff, 0xfe, 0x00, 0x80, 0x80, 0x00};
    uint8_t out[6];
    FOR_EACH_CPU_LEVEL {
        rank_test(&doubles, (struct rank_range){0, rank_limits(&doubles).high}, false, values, 6,
                  out);
        assert_memory_equal(out, "\0\0\1\1\1\0", 6);
        rank_test(&doubles, (struct rank_range){0, 0}, true, values, 6, out);
        assert_memory_equal(out, "\1\1\0\0\1\1", 6);
        rank_test(&shorts, (struct rank_range){-2, 127}, false, bytes, 3, out);
        assert_memory_equal(out, "\1\0\0", 3);
    }
}

static void check_type(const struct type *type)
{
    uint8_t values[COUNT * sizeof(rank_t) + SLACK];
    for (size_t i = 0; i < sizeof values; i++)
        values[i] = (uint8_t)random_u64();
    size_t width = type_width(type);
    struct rank_range limits = rank_limits(type);
    struct rank_range range = {rank_of(type, values), rank_of(type, values + width)};
    if (!rank_is_within(range.low, limits) || !rank_is_within(range.high, limits))
        range = limits;
    assert_true(rank_of(type, rank_to_value(type, range.low).bytes) == range.low);

    bool opposite = random_below(2);
    FOR_EACH_CPU_LEVEL {
        uint8_t out[COUNT];
        rank_test(type, range, opposite, values, COUNT, out);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(out[i],
                             rank_is_within(rank_of(type, values + i * width), range) != opposite);
    }
}

static void test_every_level_agrees_with_single_ranks(void **state)
{
    (void)state;
    for (size_t round = 0; round < 50 * COUNT_OF(types); round++)
        check_type(&types[round % COUNT_OF(types)]);
}

static int compare(const char *a, const char *b)
{
    struct numeral left;
    struct numeral right;
    assert_true(numeral_parse(span_of(a), &left));
    assert_true(numeral_parse(span_of(b), &right));
    return numeral_compare(&left, &right);
}

static void test_numerals_compare_exactly(void **state)
{
    (void)state;
    static const char *const rising[] = {"-1e400", "-10",    "-9.99", "-.1",
                                         "0",      "1e-400", "0.1",   "0.10000000000000000000001",
                                         "007",    "10"};
    for (size_t i = 0; i + 1 < COUNT_OF(rising); i++)
        assert_true(compare(rising[i], rising[i + 1]) < 0 && compare(rising[i + 1], rising[i]) > 0);
    assert_int_equal(compare("-0.00", "+0e9"), 0);
    assert_int_equal(compare("0120.", "1.200e+2"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_answers),
        cmocka_unit_test(test_every_level_agrees_with_single_ranks),
        cmocka_unit_test(test_numerals_compare_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
