#include "../support.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"

static void a_cursor_stays_failed(void **state)
{
    (void)state;
    struct cursor cursor = cursor_over(SPAN_LITERAL("\x01\x02\x03"));
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
}

static void varints_read_and_end(void **state)
{
    (void)state;
    struct cursor cursor = cursor_over(SPAN_LITERAL("\xac\x02\x03"));
    assert_int_equal(cursor_varint(&cursor), 300);
    assert_true(cursor_zigzag(&cursor) == -2);
    assert_false(cursor.failed);

    cursor = cursor_over(SPAN_LITERAL("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"));
    cursor_varint(&cursor);
    assert_true(cursor.failed);
}

static void an_arena_tells_its_limit_from_a_shortage(void **state)
{
    (void)state;
    struct error error;
    struct arena arena = {.limit = MIB};
    assert_true(arena_charge(&arena, MIB / 2));
    assert_null(arena_alloc(&arena, MIB, 1));
    assert_non_null(arena_alloc(&arena, 1, 1));
    assert_int_equal(arena_error(&arena, &error), ERR_LIMIT);
    arena_reset(&arena);
    assert_non_null(arena_alloc(&arena, MIB, 1));
    arena_release(&arena);

    assert_null(arena_alloc(&arena, SIZE_MAX / 2, 4));
    assert_int_equal(arena_error(&arena, &error), ERR_MEMORY);
}

static void a_buffer_stays_failed(void **state)
{
    (void)state;
    struct buffer buffer = {0};
    buffer_printf(&buffer, "%d%s", 12, "ab");
    assert_string_equal(buffer_string(&buffer), "12ab");
    assert_null(buffer_reserve(&buffer, SIZE_MAX - 1));
    assert_null(buffer_string(&buffer));
    buffer_release(&buffer);
}

static void a_long_context_gives_way_to_the_cause(void **state)
{
    (void)state;
    struct error error;
    assert_int_equal(FAIL(&error, ERR_CORRUPT, "the cause"), ERR_CORRUPT);
    assert_int_equal(error_prefix(&error, "%2000s", "file"), ERR_CORRUPT);
    assert_int_equal(strlen(error.text), sizeof error.text - 1);
    assert_non_null(strstr(error.text, ": the cause"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_stays_failed),
        cmocka_unit_test(varints_read_and_end),
        cmocka_unit_test(an_arena_tells_its_limit_from_a_shortage),
        cmocka_unit_test(a_buffer_stays_failed),
        cmocka_unit_test(a_long_context_gives_way_to_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
