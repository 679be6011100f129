#include "sheet/xstring.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>

#include "base/utf8.h"

#define CUT_MARK "...[cut]"
#define ESCAPE_DIGITS 4

static bool is_forbidden(uint8_t byte)
{
    return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
}

static const char *replace(uint8_t byte, char scratch[8])
{
    /* An XML parser would turn a bare CR into LF. */
    static const char *const entities[] = {
        ['\r'] = "&#13;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    if (!is_forbidden(byte))
        return byte < COUNT_OF(entities) ? entities[byte] : NULL;
    snprintf(scratch, 8, "_x%04X_", byte);
    return scratch;
}

const struct escape_rules xstring_rules = {.replace = replace};

static struct escaping escaping;
static pthread_once_t compiled = PTHREAD_ONCE_INIT;

static void compile(void)
{
    escaping_init(&escaping, &xstring_rules, false);
}

/* U+FFFE or U+FFFF, which XML forbids too. */
static bool is_noncharacter(struct span text, size_t at)
{
    const uint8_t *bytes = text.data + at;
    return text.size - at >= 3 && bytes[0] == 0xef && bytes[1] == 0xbf && bytes[2] >= 0xbe;
}

/*
 * Whether a reader would take this for an escape. Calc accepts fewer than four digits, and the
 * closing underscore may be the first of an escape that we write.
 */
static bool looks_like_escape(struct span text, size_t at)
{
    if (text.data[at] != '_' || text.size - at < 2 || text.data[at + 1] != 'x')
        return false;
    size_t first = at + 2;
    size_t end = first;
    while (end < text.size && end - first < ESCAPE_DIGITS && isxdigit(text.data[end]))
        end++;
    return end > first && end < text.size &&
           (text.data[end] == '_' || is_forbidden(text.data[end]) || is_noncharacter(text, end));
}

static void append_valid(struct span text, struct buffer *out)
{
    size_t done = 0;
    for (size_t at = 0; at < text.size; at++) {
        bool underscore = looks_like_escape(text, at);
        if (!underscore && !is_noncharacter(text, at))
            continue;
        escape_append(&escaping, (struct span){text.data + done, at - done}, out);
        buffer_append_text(out, underscore                  ? "_x005F_"
                                : text.data[at + 2] == 0xbe ? "_xFFFE_"
                                                            : "_xFFFF_");
        done = at + (underscore ? 1 : 3);
    }
    escape_append(&escaping, (struct span){text.data + done, text.size - done}, out);
}

struct span xstring_cut(struct span text, size_t units)
{
    if (text.size <= units)
        return text;
    size_t used = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        used += (size_t)!utf8_is_continuation(byte) + (byte >= 0xf0);
        if (used > units)
            return (struct span){text.data, at};
    }
    return text;
}

void xstring_append(struct span raw, bool binary, struct buffer *out)
{
    if (!raw.size)
        return;
    pthread_once(&compiled, compile);
    /* No UTF-16 unit takes more than three bytes, so what lies further on is cut in any case. */
    raw.size = MIN(raw.size, 4 * (size_t)XSTRING_MAX_UNITS);
    struct buffer valid = {0};
    escape_append(escaping_plain(binary), raw, &valid);
    struct span text = buffer_span(&valid);
    if (valid.failed) {
        out->failed = true;
    } else if (xstring_cut(text, XSTRING_MAX_UNITS).size == text.size) {
        append_valid(text, out);
    } else {
        append_valid(xstring_cut(text, XSTRING_MAX_UNITS - strlen(CUT_MARK)), out);
        buffer_append_text(out, CUT_MARK);
    }
    buffer_release(&valid);
}
