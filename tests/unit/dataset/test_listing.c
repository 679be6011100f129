#include "../support.h"

#include "dataset/listing.h"

static void paths_have_a_total_natural_order(void **state)
{
    (void)state;
    static const char *const ordered[] = {
        "",
        "-",
        "0",
        "00",
        "01",
        "1",
        "1-",
        "01a",
        "2",
        "10",
        "99999999999999999999",
        "100000000000000000000",
        "a",
        "a-2",
        "a-09",
        "a-10",
        "a.b",
        "a/b",
        "a1",
        "b",
        "\xc3\xa9",
    };
    for (size_t i = 0; i < COUNT_OF(ordered); i++) {
        for (size_t j = 0; j < COUNT_OF(ordered); j++) {
            int order = path_compare_naturally(ordered[i], ordered[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
    }
}

static void only_whole_names_lie_below(void **state)
{
    (void)state;
    assert_string_equal(path_below("/a/b", "/a/b/c/d"), "c/d");
    assert_string_equal(path_below("/a/b/", "/a/b//c"), "c");
    assert_string_equal(path_below("/a/b", "/a/b"), "");
    assert_string_equal(path_below("/", "/a"), "a");
    assert_null(path_below("/a/b", "/a/bc"));
    assert_null(path_below("/a/b", "/a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_have_a_total_natural_order),
        cmocka_unit_test(only_whole_names_lie_below),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
