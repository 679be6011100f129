#include "value/escape.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>

#include "value/escape_kernel.h"

#define DEL 0x7f

/* What the byte becomes in valid text, before the dialect has its turn. */
static void spell_byte(uint8_t byte, bool binary, char spelling[static 5])
{
    bool invalid = byte == 0 || byte > DEL;
    if (invalid || (binary && (byte < ' ' || byte == DEL || byte == '\\')))
        snprintf(spelling, 5, "\\x%02x", byte);
    else
        snprintf(spelling, 5, "%c", byte);
}

static void compile_byte(struct escaping *escaping, const struct escape_rules *rules, uint8_t byte,
                         bool binary)
{
    char spelling[5];
    spell_byte(byte, binary, spelling);
    size_t size = 0;
    for (const char *at = spelling; *at; at++) {
        char scratch[8];
        const char *replaced = rules->replace ? rules->replace((uint8_t)*at, scratch) : NULL;
        size_t added = replaced ? strlen(replaced) : 1;
        assert(size + added <= sizeof escaping->replacements[byte].text);
        memcpy(escaping->replacements[byte].text + size, replaced ? replaced : at, added);
        size += added;
        escaping->quotes[byte] |= (rules->quote_for && strchr(rules->quote_for, *at)) ||
                                  span_equal(rules->delimiter, (struct span){(uint8_t *)at, 1});
    }
    escaping->replacements[byte].size = (uint8_t)size;
}

static void classify(struct escaping *escaping, uint8_t byte)
{
    const char *text = escaping->replacements[byte].text;
    size_t size = escaping->replacements[byte].size;
    bool quotes = escaping->quotes[byte];
    bool is_prefixed = size == 2 && (uint8_t)text[1] == byte;
    if (size == 1 && !quotes)
        return;

    if (byte < ' ') {
        uint8_t *place = memchr(escaping->breaks, ' ', sizeof escaping->breaks);
        if (size == 1 && place)
            *place = byte;
    } else if (size == 1 && !escaping->quoting) {
        escaping->quoting = byte;
    } else if (is_prefixed && !escaping->prefix) {
        escaping->prefixed[0] = escaping->prefixed[1] = byte;
        escaping->prefix = (uint8_t)text[0];
        escaping->prefixed_quotes = quotes;
    } else if (is_prefixed && escaping->prefixed[0] == escaping->prefixed[1] &&
               escaping->prefix == (uint8_t)text[0] && escaping->prefixed_quotes == quotes) {
        escaping->prefixed[1] = byte;
    } else {
        assert(escaping->other_count < ESCAPE_MAX_SPECIALS);
        escaping->others[escaping->other_count++] = byte;
    }
}

void escaping_init(struct escaping *escaping, const struct escape_rules *rules, bool binary)
{
    *escaping = (struct escaping){.breaks = {' ', ' '},
                                  .quote_empty = rules->quote_empty,
                                  .quote_always = rules->quote_always,
                                  .quote_size = 1 + rules->quote_twice};
    if (rules->delimiter.size > 1)
        escaping->wide_delimiter = rules->delimiter;

    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        compile_byte(escaping, rules, (uint8_t)byte, binary);
        if (byte <= DEL)
            classify(escaping, (uint8_t)byte);
    }
}

static const char *replace_in_json(uint8_t byte, char scratch[8])
{
    static const char *const short_forms[] = {
        ['\b'] = "\\b", ['\t'] = "\\t", ['\n'] = "\\n",  ['\f'] = "\\f",
        ['\r'] = "\\r", ['"'] = "\\\"", ['\\'] = "\\\\",
    };
    if (byte < COUNT_OF(short_forms) && short_forms[byte])
        return short_forms[byte];
    if (byte >= ' ')
        return NULL;
    snprintf(scratch, 8, "\\u%04x", byte);
    return scratch;
}

const char *escape_double_quotes(uint8_t byte, char scratch[8])
{
    (void)scratch;
    return byte == '"' ? "\"\"" : NULL;
}

static const char *replace_in_doubled_json(uint8_t byte, char scratch[8])
{
    return byte == '"' ? "\\\"\"" : replace_in_json(byte, scratch);
}

static struct escaping plain[2], json[2], doubled, doubled_json[2];
static pthread_once_t compiled = PTHREAD_ONCE_INIT;

static void compile_common(void)
{
    for (int binary = 0; binary < 2; binary++) {
        escaping_init(&plain[binary], &(struct escape_rules){0}, binary);
        escaping_init(&json[binary],
                      &(struct escape_rules){.replace = replace_in_json, .quote_always = true},
                      binary);
        escaping_init(&doubled_json[binary],
                      &(struct escape_rules){.replace = replace_in_doubled_json,
                                             .quote_always = true,
                                             .quote_twice = true},
                      binary);
    }
    escaping_init(&doubled, &(struct escape_rules){.replace = escape_double_quotes}, false);
}

const struct escaping *escaping_plain(bool binary)
{
    pthread_once(&compiled, compile_common);
    return &plain[binary];
}

const struct escaping *escaping_json(bool binary)
{
    pthread_once(&compiled, compile_common);
    return &json[binary];
}

const struct escaping *escaping_doubled(void)
{
    pthread_once(&compiled, compile_common);
    return &doubled;
}

const struct escaping *escaping_doubled_json(bool binary)
{
    pthread_once(&compiled, compile_common);
    return &doubled_json[binary];
}

void escape_drop_quotes(struct span *cells, size_t count, uint8_t delimiter)
{
    KERNEL(escape_kernels)->drop_quotes(cells, count, delimiter);
}

void escape_measure(const struct escaping *escaping, const struct span *cells, size_t count,
                    uint32_t *sizes)
{
    KERNEL(escape_kernels)->measure(escaping, cells, count, sizes);
}

enum status escape_cells(const struct escaping *escaping, struct span *cells, size_t count,
                         struct arena *arena, struct error *error)
{
    uint32_t *sizes = ARENA_ARRAY(arena, uint32_t, count);
    if (!sizes)
        return arena_error(arena, error);
    escape_measure(escaping, cells, count, sizes);

    /* Every change lengthens a cell. The list of changed ones overwrites the sizes behind it. */
    uint32_t *changed = sizes;
    size_t changed_count = 0;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = sizes[i];
        bool changes = size != cells[i].size;
        changed[changed_count] = (uint32_t)i;
        changed_count += changes;
        total += changes * (size + ESCAPE_QUOTES_ROOM);
    }
    if (!changed_count)
        return OK;

    uint8_t *text = arena_alloc(arena, total + SLACK, 1);
    if (!text)
        return arena_error(arena, error);
    KERNEL(escape_kernels)->write(escaping, cells, changed, changed_count, text);
    return OK;
}

void escape_append(const struct escaping *escaping, struct span text, struct buffer *out)
{
    /* The kernel needs SLACK behind the text, which a copy in the buffer has. */
    size_t start = out->size;
    buffer_append_span(out, text);
    if (out->failed)
        return;
    uint32_t size;
    escape_measure(escaping, &(struct span){out->data + start, text.size}, 1, &size);
    if (size == text.size)
        return;

    uint8_t *scratch = buffer_reserve(out, SLACK + (size_t)size + ESCAPE_QUOTES_ROOM);
    if (!scratch)
        return;
    struct span cell = {out->data + start, text.size};
    KERNEL(escape_kernels)->write(escaping, &cell, &(uint32_t){0}, 1, scratch + SLACK);
    memmove(out->data + start, cell.data, cell.size);
    out->size = start + cell.size;
}

void escape_append_quoted(struct span text, struct buffer *out)
{
    buffer_append_byte(out, '"');
    escape_append(escaping_doubled(), text, out);
    buffer_append_byte(out, '"');
}
