#include "table/steps/step_text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

enum status step_mistake(const struct step_text *in, size_t at, struct error *error,
                         const char *format, ...)
{
    char cause[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    size_t position = 1;
    for (size_t i = 0; i < at; i++)
        position += !utf8_is_continuation(in->text.data[i]);
    return FAIL(error, ERR_NOT_FOUND, "%s/%.*s: position %zu: %s", in->step, SPAN_PRINT(in->text),
                position, cause);
}

enum status step_expected(const struct step_text *in, const char *wanted, struct error *error)
{
    if (step_at_end(in))
        return step_mistake(in, in->at, error, "expected %s, found the end", wanted);
    const char *quote = step_sees_any(in, "\"") ? "" : "\"";
    return step_mistake(in, in->at, error, "expected %s, found %s%.*s%s", wanted, quote,
                        SPAN_PRINT(step_rest(in)), quote);
}

bool step_take(struct step_text *in, const char *word)
{
    struct span rest = step_rest(in);
    size_t size = strlen(word);
    if (size > rest.size || memcmp(rest.data, word, size) != 0)
        return false;
    in->at += size;
    return true;
}

bool step_take_number(struct step_text *in, uint64_t *number)
{
    size_t start = in->at;
    uint64_t value = 0;
    while (step_sees_any(in, "0123456789")) {
        uint64_t digit = in->text.data[in->at++] - (unsigned)'0';
        value = value > (INT64_MAX - digit) / 10 ? INT64_MAX : value * 10 + digit;
    }
    if (in->at == start)
        return false;
    *number = value;
    return true;
}

bool step_take_quoted(struct step_text *in)
{
    if (!step_sees_any(in, "\"'"))
        return false;
    const uint8_t *text = in->text.data;
    uint8_t quote = text[in->at];
    for (size_t at = in->at + 1; at < in->text.size; at++) {
        if (text[at] == quote && (++at == in->text.size || text[at] != quote)) {
            in->at = at;
            return true;
        }
    }
    return false;
}

void step_skip_to(struct step_text *in, const char *bytes)
{
    while (!step_at_end(in) && !step_sees_any(in, bytes))
        in->at++;
}

void step_skip_spaces(struct step_text *in)
{
    while (step_sees_any(in, " "))
        in->at++;
}

enum status step_unquote(const struct step_text *in, size_t start, struct span *text,
                         struct error *error)
{
    struct span quoted = step_since(in, start);
    uint8_t *bytes = arena_alloc(in->arena, quoted.size, 1);
    if (!bytes)
        return arena_error(in->arena, error);
    size_t size = 0;
    for (size_t i = 1; i + 1 < quoted.size; i += quoted.data[i] == quoted.data[0] ? 2 : 1)
        bytes[size++] = quoted.data[i];
    *text = (struct span){bytes, size};
    return OK;
}
