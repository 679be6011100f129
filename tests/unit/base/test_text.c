#include "../support.h"
#include "base/percent.h"
#include "base/utf8.h"

static void test_percent_encoding_comes_back(void **state)
{
    (void)state;
    struct span name = SPAN_LITERAL(".a.b/50%\n\x7f é");
    struct buffer encoded = {0};
    percent_encode(name, &encoded);
    assert_string_equal(buffer_string(&encoded), "%2Ea.b%2F50%25%0A%7F é");
    encoded.size = percent_decode(buffer_span(&encoded), encoded.data);
    assert_true(span_equal(buffer_span(&encoded), name));
    buffer_release(&encoded);
}

static void test_a_stray_percent_sign_stays(void **state)
{
    (void)state;
    uint8_t out[16];
    size_t size = percent_decode(SPAN_LITERAL("%%2f%g0%2"), out);
    assert_true(span_is((struct span){out, size}, "%/%g0%2"));
}

static void test_only_well_formed_characters_decode(void **state)
{
    (void)state;
    static const struct {
        const char *bytes;
        uint32_t character;
    } good[] = {
        {"a", 'a'}, {"\xc2\x80", 0x80}, {"\xef\xbf\xbf", 0xffff}, {"\xf4\x8f\xbf\xbf", 0x10ffff}};
    static const char *const bad[] = {
        "",         "\x80",  "\xc1\xbf",         "\xe0\x9f\xbf",    "\xed\xa0\x80",
        "\xe6\x9d", "\xc3(", "\xf4\x90\x80\x80", "\xf8\x90\x80\x80"};
    uint32_t character = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_int_equal(utf8_decode(span_of(good[i].bytes), &character), strlen(good[i].bytes));
        assert_int_equal(character, good[i].character);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(utf8_decode(span_of(bad[i]), &character), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_percent_encoding_comes_back),
        cmocka_unit_test(test_a_stray_percent_sign_stays),
        cmocka_unit_test(test_only_well_formed_characters_decode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
