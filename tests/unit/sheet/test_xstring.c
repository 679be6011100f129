#include "../support.h"

#include "sheet/xstring.h"

#define TEXT_BYTES 140

/* Whether the first `size` bytes of plain text with `needle` at `at` are found awkward. */
static bool is_found(const char *needle, size_t at, size_t size)
{
    uint8_t text[TEXT_BYTES + SLACK];
    memset(text, 'z', sizeof text);
    memcpy(text + at, needle, 3);
    uint32_t found;
    return KERNEL(xstring_kernels)->find_awkward(&(struct span){text, size}, 1, &found) == 1;
}

static void awkward_text_is_found_at_every_place(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        for (size_t at = 0; at + 3 <= TEXT_BYTES; at++) {
            assert_true(is_found("_x0", at, at + 3));
            assert_true(is_found("\xef\xbf\xbe", at, TEXT_BYTES));
            assert_false(is_found("_x0", at, at + 2));
            assert_false(is_found("_xy", at, TEXT_BYTES));
            assert_false(is_found("\xef\xbf\xbd", at, TEXT_BYTES));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(awkward_text_is_found_at_every_place)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
