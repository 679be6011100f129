#include "../support.h"

#include <locale.h>
#include <wchar.h>

#include "text/delimited.h"
#include "value/escape.h"

#define CELLS 400

static void check(const struct escaping *escaping, struct span raw, const char *expected)
{
    FOR_EACH_CPU_LEVEL {
        struct buffer out = {0};
        escape_append(escaping, raw, &out);
        assert_string_equal(buffer_string(&out), expected);
        buffer_release(&out);
    }
}

static struct style *style_of(const struct dialect *dialect, struct text_options options)
{
    struct error error;
    struct style *style = NULL;
    assert_int_equal(style_new(dialect, &options, &style, &error), OK);
    return style;
}

static void known_answers(void **state)
{
    (void)state;
    struct style *csv = style_of(&dialect_csv, (struct text_options){0});
    struct style *tsv = style_of(&dialect_tsv, (struct text_options){0});
    struct style *wide = style_of(&dialect_csv, (struct text_options){.delimiter = "§"});
    check(&csv->text, SPAN_LITERAL(""), "\"\"");
    check(&csv->text, SPAN_LITERAL("a,b"), "\"a,b\"");
    check(&csv->text, SPAN_LITERAL("say \"x\""), "\"say \"\"x\"\"\"");
    check(&csv->text, SPAN_LITERAL("東京\t\\"), "東京\t\\");
    check(&csv->text, SPAN_LITERAL("\0\xc0\x80\xed\xa0\x80"), "\\x00\\xc0\\x80\\xed\\xa0\\x80");
    check(&csv->binary, SPAN_LITERAL("é\n\\\x7f"), "é\\x0a\\x5c\\x7f");
    check(&tsv->text, SPAN_LITERAL("\t\r\n\\\"\xff"), "\\t\\r\\n\\\\\"\\\\xff");
    check(&wide->text, SPAN_LITERAL("a,¦"), "a,¦");
    check(&wide->text, SPAN_LITERAL("a§"), "\"a§\"");
    check(escaping_json(false), SPAN_LITERAL("\"\b\x1f\x7f/"), "\"\\\"\\b\\u001f\x7f/\"");
    check(escaping_doubled(), SPAN_LITERAL("[\"a\",1]"), "[\"\"a\"\",1]");
    check(escaping_doubled_json(false), SPAN_LITERAL("\"\\\n"), "\"\"\\\"\"\\\\\\n\"\"");
    style_free(csv);
    style_free(tsv);
    style_free(wide);
}

/* The C library judges the UTF-8. It accepts code points past Unicode's last, so we check that. */
static void reference_csv(struct span raw, struct buffer *out)
{
    bool quote = raw.size == 0;
    for (size_t at = 0; at < raw.size; at++)
        quote |= raw.data[at] && strchr(",\"\r\n", raw.data[at]);
    buffer_append_text(out, quote ? "\"" : "");
    for (size_t at = 0; at < raw.size;) {
        wchar_t character = 0;
        size_t size =
            mbrtowc(&character, (const char *)raw.data + at, raw.size - at, &(mbstate_t){0});
        if (size == 0 || size > 4 || character > 0x10ffff) {
            buffer_printf(out, "\\x%02x", raw.data[at++]);
            continue;
        }
        buffer_append(out, raw.data + at, size);
        buffer_append_text(out, character == '"' ? "\"" : "");
        at += size;
    }
    buffer_append_text(out, quote ? "\"" : "");
}

/* Characters at the edges of UTF-8's ranges, whole and cut, at every place in a vector. */
static struct span random_cell(struct arena *arena)
{
    static const char *const pieces[] = {"a",
                                         "plain text",
                                         ",",
                                         "\"",
                                         "\n",
                                         "\r",
                                         "\t",
                                         "\xc2\x80",
                                         "\xdf\xbf",
                                         "\xe0\xa0\x80",
                                         "\xe0\x9f\x80",
                                         "\xed\x9f\xbf",
                                         "\xed\xa0\x80",
                                         "\xef\xbf\xbf",
                                         "\xf0\x90\x80\x80",
                                         "\xf0\x8f\x80\x80",
                                         "\xf4\x8f\xbf\xbf",
                                         "\xf4\x90\x80\x80",
                                         "\xf5\x80\x80\x80",
                                         "\xc1\x80",
                                         "\x80"};
    struct buffer text = {0};
    size_t choices = 1 + random_below(COUNT_OF(pieces));
    for (size_t count = random_below(70); count > 0; count--) {
        const char *piece = pieces[random_below(choices)];
        buffer_append(&text, piece, strlen(piece) - (random_below(20) == 0));
    }
    size_t size = text.size;
    buffer_append_text(&text, "\x80\x80\x80\""); /* what follows a cell must not count */
    struct span cell = arena_copy(arena, buffer_span(&text));
    buffer_release(&text);
    return (struct span){cell.data, size};
}

static void random_cells_match_a_plain_loop(void **state)
{
    (void)state;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    struct style *csv = style_of(&dialect_csv, (struct text_options){0});
    struct arena arena = {0};
    struct error error;
    FOR_EACH_CPU_LEVEL {
        struct span raw[CELLS], cells[CELLS];
        uint32_t sizes[CELLS];
        for (size_t i = 0; i < CELLS; i++)
            raw[i] = cells[i] = random_cell(&arena);
        escape_measure(&csv->text, raw, CELLS, sizes);
        assert_int_equal(escape_cells(&csv->text, cells, CELLS, &arena, &error), OK);
        for (size_t i = 0; i < CELLS; i++) {
            struct buffer expected = {0};
            reference_csv(raw[i], &expected);
            assert_int_equal(sizes[i], expected.size);
            assert_true(span_equal(cells[i], buffer_span(&expected)));
            buffer_release(&expected);
        }
    }
    arena_release(&arena);
    style_free(csv);
}

static void quotes_stay_only_where_they_are_needed(void **state)
{
    (void)state;
    FOR_EACH_CPU_LEVEL {
        for (size_t size = 0; size < 150; size++) {
            for (size_t place = 0; place <= size; place++) {
                uint8_t text[152 + SLACK];
                memset(text, '"', sizeof text);
                memset(text + 1, ',', size);
                text[1 + place] = place % 2 ? ';' : '"';
                struct span cell = {text, size + 2};
                escape_drop_quotes(&cell, 1, ';');
                assert_ptr_equal(cell.data, text + (place == size));
                assert_int_equal(cell.size, place == size ? size : size + 2);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers),
        cmocka_unit_test(quotes_stay_only_where_they_are_needed),
        cmocka_unit_test(random_cells_match_a_plain_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
