#include <stdlib.h>

#include "../support.h"
#include "base/bounds.h"
#include "fs/tree/column_names.h"

static struct column_names *names_of(const struct field *columns, size_t count)
{
    const struct field schema = {.shape = SHAPE_STRUCT, .children = columns, .child_count = count};
    struct error error;
    struct column_names *names = NULL;
    const struct name_rules rules = {MAX_FILE_STEM_BYTES, .is_file_name = true};
    assert_int_equal(column_names_new(&schema, &rules, &names, &error), OK);
    return names;
}

static void test_names_are_valid_utf8(void **state)
{
    (void)state;
    const struct field columns[] = {
        {.name = SPAN_LITERAL("caf\xe9")},
        {.name = SPAN_LITERAL("caf%E9")},
        {.name = SPAN_LITERAL("a\0b")},
        {.name = SPAN_LITERAL("\xed\xa0\x80")},
    };
    struct column_names *names = names_of(columns, COUNT_OF(columns));
    assert_string_equal(names->names[0], "caf%E9");
    assert_string_equal(names->names[1], "caf%25E9");
    assert_string_equal(names->names[2], "a%00b");
    assert_string_equal(names->names[3], "%ED%A0%80");
    column_names_free(names);
}

static void test_the_most_columns_of_one_name_are_all_found(void **state)
{
    (void)state;
    struct field *columns = calloc(MAX_COLUMNS, sizeof *columns);
    assert_non_null(columns);
    for (size_t i = 0; i < MAX_COLUMNS; i++)
        columns[i].name = SPAN_LITERAL("x");

    struct column_names *names = names_of(columns, MAX_COLUMNS);
    size_t index = 0;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        assert_true(column_names_find(names, span_of(names->names[i]), &index));
        assert_int_equal(index, i);
    }
    assert_string_equal(names->names[1], "x~2");
    assert_false(column_names_find(names, SPAN_LITERAL("x~1"), &index));
    column_names_free(names);
    free(columns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_are_valid_utf8),
        cmocka_unit_test(test_the_most_columns_of_one_name_are_all_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
