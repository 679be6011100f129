#include "parquet/thrift.h"
#include "support.h"

#define OVER(text) cursor_over(SPAN_LITERAL(text))

/* A field of each type, then field 300, which holds -2. */
static const char every_type[] = "\x11"
                                 "\x12"
                                 "\x13\x7f"
                                 "\x14\x02"
                                 "\x15\x80\x01"
                                 "\x16\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
                                 "\x17ghijklmn"
                                 "\x18\x02xy"
                                 "\x19\x21\x01\x02"
                                 "\x1a\xf5\x01\x00"
                                 "\x1b\x01\x85\x01k\x04"
                                 "\x1b\x00"
                                 "\x1c\x1c\x11\x00\x00"
                                 "\x1dghijklmnopqrstuv"
                                 "\x05\xd8\x04\x03"
                                 "\x00";

static void skips_fields_of_every_type(void **state)
{
    (void)state;
    struct cursor in = OVER(every_type);
    int64_t found = 0;
    for (struct thrift_field field = {0}; thrift_next(&in, &field);) {
        assert_int_equal(field.truth, field.id == 1);
        if (field.key == THRIFT_INT(300))
            found = thrift_int(&in);
        else
            thrift_skip(&in, &field);
    }
    assert_int_equal(found, -2);
    assert_false(in.failed);
    assert_int_equal(in.left, 0);
}

static void fails_wherever_it_is_cut(void **state)
{
    (void)state;
    const struct span whole = SPAN_LITERAL(every_type);
    for (size_t size = 0; size <= whole.size; size++) {
        struct cursor in = cursor_over((struct span){whole.data, size});
        assert_int_equal(thrift_struct_bytes(&in).size, size == whole.size ? size : 0);
        assert_int_equal(in.failed, size < whole.size);
    }
}

static void checks_a_list_against_its_type_and_the_input(void **state)
{
    (void)state;
    struct cursor typeless = OVER("\x00");
    assert_int_equal(thrift_list(&typeless, THRIFT_TYPE_STRUCT), 0);
    assert_false(typeless.failed);

    struct cursor mistyped = OVER("\x15\x02");
    assert_int_equal(thrift_list(&mistyped, THRIFT_TYPE_STRUCT), 0);
    assert_true(mistyped.failed);

    struct cursor billions = OVER("\xfc\xff\xff\xff\xff\x0f\x00\x00");
    assert_int_equal(thrift_list(&billions, THRIFT_TYPE_STRUCT), 0);
    assert_true(billions.failed);
}

static void refuses_structs_nested_without_end(void **state)
{
    (void)state;
    static uint8_t nested[2 * MIB + 1];
    memset(nested, 0x1c, MIB);
    struct cursor in = cursor_over((struct span){nested, sizeof nested});
    thrift_struct_bytes(&in);
    assert_true(in.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skips_fields_of_every_type),
        cmocka_unit_test(fails_wherever_it_is_cut),
        cmocka_unit_test(checks_a_list_against_its_type_and_the_input),
        cmocka_unit_test(refuses_structs_nested_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
