#include <locale.h>
#include <regex.h>
#include <wchar.h>
#include <wctype.h>

#include "../support.h"
#include "base/buffer.h"
#include "base/regex.h"

struct compiled {
    struct regex *regex;
    struct regex_matcher *matcher;
};

static struct compiled compile(const char *pattern)
{
    struct compiled compiled = {0};
    size_t at = 0;
    struct error error;
    if (regex_compile(span_of(pattern), &compiled.regex, &at, &error) != OK)
        fail_msg("%s: %s", pattern, error.text);
    compiled.matcher = regex_matcher_new();
    assert_non_null(compiled.matcher);
    return compiled;
}

static bool occurs_in(struct compiled *compiled, const char *text)
{
    struct buffer padded = {0};
    assert_non_null(buffer_reserve(&padded, 1));
    buffer_append_text(&padded, text);
    struct span span = buffer_span(&padded);
    uint8_t found = 0;
    struct error error;
    assert_int_equal(regex_search(compiled->regex, compiled->matcher, &span, 1, &found, &error),
                     OK);
    buffer_release(&padded);
    return found;
}

static void release(struct compiled *compiled)
{
    regex_matcher_free(compiled->matcher);
    regex_free(compiled->regex);
}

static void test_known_answers(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* pattern, a text that has it, one that does not */
        {"^$", "", "\n"},
        {"a$", "ba", "a\n"},
        {"^.{2}$", "é東", "é"},
        {"[à-ü]", "café", "cafe"},
        {"^[^é]$", "🚕", "é"},
        {"[[:lower:]]", "Éß", "É1"},
        {"[]a]", "]", "b"},
        {"[^]a]", "b", "]a"},
        {"[a\\]", "\\", "]"},
        {"[a-]", "-", "b"},
        {"[[.-.][=e=]]", "-", "é"},
        {"{\"a\":1}", "{\"a\":1}", "\"a\""},
        {"a)", "a)", "a"},
        {"^a{,2}$", "aa", "aaa"},
        {"^(a|)b{0}$", "", "b"},
        {"\\d\\s\\w", "1 _", "1 -"},
        {"\\bé\\b", "a é.", "aé"},
        {"\\<a\\B", "b ab", "ba a"},
        {"a\\>", "a-", "a_"},
        {"a+?b", "b", "a"},
        {"^a{2}{2}$", "aaaa", "aa"},
        {"^a++a$", "aa", "a"},
        {"\\d", "é3", "٣"},
        {"^[[:alpha:]]+$", "हिन٣", "é3"},
        {"[^[:punct:][:space:]]", "€ é", "€ ²"},
        {"(?i)^éa$", "ÉA", "ea"},
        {"a(?i)b", "aB", "Ab"},
        {"(?i:a)b", "Ab", "aB"},
        {"^(?i)[[:upper:]]+$", "aB", "a1"},
        {"((?i)[[:upper:]])[[:upper:]]", "éÉ", "Éé"},
        {"(aa|)a*\\w{2}", "aaa", "a"},
        {"(|.*){0}ab", "cab", "a"},
        {"^(?:a.*b){2}$", "abab", "abb"},
        /* A text is first searched for the literals. */
        {"abc?d", "abd", "abc"},
        {"ab(c|d)ef", "abdef", "abef"},
        {"long|x*$y|^.$", "z", "zz"},
        {"a|b|c|d|e|f|g|h|i", "i", "j"},
        {"(?i)ask", "aſ\u212a", "ash"},
        {"(?i)x|éé", "ÉÉ", "É"},
        {"A\\.é", "0123456789abcdeA.é", "0123456789abcdea.é"},
        {"0123456789abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuvwxyz", "wxyz"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct compiled compiled = compile(cases[i][0]);
        if (!occurs_in(&compiled, cases[i][1]) || occurs_in(&compiled, cases[i][2]))
            fail_msg("%s", cases[i][0]);
        release(&compiled);
    }
}

static void test_mistakes_have_a_place(void **state)
{
    (void)state;
    static const struct {
        const char *pattern;
        size_t at;
    } cases[] = {{"*a", 0},    {"a|+", 2},      {"(a", 2},       {"[a", 2},   {"[]", 2},
                 {"[z-a]", 1}, {"[[:x:]]", 3},  {"a\\", 2},      {"\\q", 1},  {"a{3,2}", 1},
                 {"a\xff", 1}, {"a{99999}", 1}, {"[[.ab.]]", 4}, {"(?=a)", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct regex *regex = NULL;
        size_t at = 0;
        struct error error;
        assert_int_equal(regex_compile(span_of(cases[i].pattern), &regex, &at, &error), ERR_USAGE);
        assert_int_equal(at, cases[i].at);
    }
}

static void append_random_pattern(struct buffer *out, unsigned depth)
{
    static const char *const atoms[] = {"a", "b", "c", ".", "[ab]", "[^a]", "[[:alpha:]]", "\\."};
    static const char *const counts[] = {"", "", "", "*", "+", "?", "{2}", "{0,2}", "{2,}"};
    for (size_t pieces = 1 + random_below(3); pieces; pieces--) {
        if (depth && random_below(3) == 0) {
            buffer_append_text(out, "(");
            append_random_pattern(out, depth - 1);
            buffer_append_text(out, ")");
        } else {
            buffer_append_text(out, atoms[random_below(COUNT_OF(atoms))]);
        }
        buffer_append_text(out, counts[random_below(COUNT_OF(counts))]);
        if (pieces > 1 && random_below(4) == 0)
            buffer_append_text(out, "|");
    }
}

static void compare_with_libc(const char *pattern, const char *letters, size_t longest)
{
    regex_t reference;
    assert_int_equal(regcomp(&reference, pattern, REG_EXTENDED | REG_NOSUB), 0);
    struct compiled compiled = compile(pattern);
    for (int round = 0; round < 40; round++) {
        char text[512] = {0};
        for (size_t i = random_below(longest); i-- > 0;)
            text[i] = letters[random_below(strlen(letters))];
        if (occurs_in(&compiled, text) != (regexec(&reference, text, 0, NULL, 0) == 0))
            fail_msg("%s in %s", pattern, text);
    }
    release(&compiled);
    regfree(&reference);
}

static void test_random_patterns_agree_with_libc(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++) {
        struct buffer pattern = {0};
        buffer_append_text(&pattern, random_below(2) ? "^" : "");
        append_random_pattern(&pattern, 2);
        buffer_append_text(&pattern, random_below(2) ? "$" : "");
        compare_with_libc(buffer_string(&pattern), "aabbc.", 9);
        buffer_release(&pattern);
    }
}

static void test_long_texts_agree_with_libc(void **state)
{
    (void)state;
    static const char *const patterns[] = {"^[ab]*a[ab]{10}$", "a.*b.*aaaaaaa.*bbbbbb$",
                                           "^((a|b)*)*aaa$", "(a.*bb|b.*a)+abab$"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        compare_with_libc(patterns[i], "ab", 500);
}

/* These characters are as old as any Unicode version that the two libraries may have. */
static void test_classes_agree_with_libc(void **state)
{
    (void)state;
    static const char *const names[] = {"alnum", "alpha", "blank", "cntrl", "digit", "graph",
                                        "lower", "print", "punct", "space", "upper", "xdigit"};
    static const wchar_t ranges[][2] = {
        {0x1, 0x24f}, {0x660, 0x669}, {0x904, 0x970}, {0x2000, 0x2064}, {0x3000, 0x3020}};
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        bool negated = i % 2;
        char pattern[32];
        snprintf(pattern, sizeof pattern, "[%s[:%s:]]", negated ? "^" : "", names[i / 2]);
        struct compiled compiled = compile(pattern);
        for (size_t range = 0; range < COUNT_OF(ranges); range++) {
            for (wchar_t character = ranges[range][0]; character <= ranges[range][1]; character++) {
                char text[8] = {0};
                assert_true(wctomb(text, character) > 0);
                bool is_member = iswctype((wint_t)character, wctype(names[i / 2]));
                if (occurs_in(&compiled, text) != (is_member != negated))
                    fail_msg("%s on U+%04X", pattern, (unsigned)character);
            }
        }
        release(&compiled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_answers),
        cmocka_unit_test(test_mistakes_have_a_place),
        cmocka_unit_test(test_random_patterns_agree_with_libc),
        cmocka_unit_test(test_long_texts_agree_with_libc),
        cmocka_unit_test(test_classes_agree_with_libc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
