#include "text/delimited.h"

#include <ctype.h>

#include "value/json.h"
#include "value/numeral.h"

struct span csv_delimiter(const struct style *style)
{
    return span_of(style->options.delimiter[0] ? style->options.delimiter : ",");
}

static void compile_rules(struct style *style, const struct escape_rules *rules)
{
    escaping_init(&style->text, rules, false);
    escaping_init(&style->binary, rules, true);
    if (style->options.null && style->options.null[0])
        escape_append(&style->text, span_of(style->options.null), &style->null);
}

void csv_init(struct style *style)
{
    struct span delimiter = csv_delimiter(style);
    compile_rules(style, &(struct escape_rules){.replace = escape_double_quotes,
                                                .quote_for = "\"\r\n",
                                                .delimiter = delimiter,
                                                .quote_empty = true});
    style->decimal_comma = style->options.decimal == DECIMAL_COMMA;
    style->quote_scalars = delimiter.data[0] < 0x80 &&
                           (isalnum(delimiter.data[0]) || strchr(" +-./:=", delimiter.data[0]));
}

static const char *backslash_escapes(uint8_t byte, char scratch[8])
{
    (void)scratch;
    static const char *const escapes[] = {
        ['\t'] = "\\t", ['\n'] = "\\n", ['\r'] = "\\r", ['\\'] = "\\\\"};
    return byte < COUNT_OF(escapes) ? escapes[byte] : NULL;
}

static void tsv_init(struct style *style)
{
    compile_rules(style, &(struct escape_rules){.replace = backslash_escapes});
}

static bool has_comma(const struct style *style, const struct type *type)
{
    return style->decimal_comma &&
           (type->kind == TYPE_FLOAT || type->kind == TYPE_DECIMAL || type_may_be_numeral(type));
}

bool delimited_is_number(const struct type *type, struct span text)
{
    return type_may_be_numeral(type) && numeral_parse(text, &(struct numeral){0});
}

enum status delimited_write_marked(const struct style *style, const struct type *type,
                                   const void *values, size_t count, struct arena *arena,
                                   struct span *cells, struct error *error)
{
    TRY(scalar_write(type, &style->options.scalar, values, count, arena, cells, error));
    for (size_t i = 0; has_comma(style, type) && i < count; i++) {
        if (type->kind == TYPE_STRING && !delimited_is_number(type, cells[i]))
            continue;
        /* Any other text with a point lies in the arena already, so it can be changed. */
        if (type->kind == TYPE_STRING && !(cells[i] = arena_copy(arena, cells[i])).data)
            return arena_error(arena, error);
        uint8_t *point = memchr(cells[i].data, '.', cells[i].size);
        if (point)
            *point = ',';
    }
    return OK;
}

/* NULL if the text of this type can go out as it is. */
static const struct escaping *escaping_for(const struct style *style, const struct type *type)
{
    switch (type->kind) {
    case TYPE_BINARY:
        return &style->binary;
    case TYPE_STRING:
    case TYPE_BSON:
    case TYPE_GEOMETRY:
    case TYPE_JSON_TEXT:
        return &style->text;
    default:
        return style->quote_scalars ||
                       (has_comma(style, type) && span_is(csv_delimiter(style), ","))
                   ? &style->text
                   : NULL;
    }
}

/* In CSV, a value that reads like `null=TEXT` is quoted, so that the two stay apart. */
static bool null_needs_guard(const struct style *style)
{
    return style->text.quote_empty && style->null.size && style->null.data[0] != '"';
}

static enum status guard_null(const struct style *style, struct span *cells, size_t count,
                              struct arena *arena, struct error *error)
{
    struct span null = buffer_span(&style->null);
    const char *quoted = arena_printf(arena, "\"%.*s\"", (int)null.size, (const char *)null.data);
    if (!quoted)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        if (span_equal(cells[i], null))
            cells[i] = (struct span){(const uint8_t *)quoted, null.size + 2};
    }
    return OK;
}

enum status delimited_write(const struct style *style, const struct type *type, const void *values,
                            size_t count, struct arena *arena, struct span *cells,
                            struct error *error)
{
    bool guarded = null_needs_guard(style);
    const struct escaping *escaping = escaping_for(style, type);
    TRY(delimited_write_marked(style, type, values, count, arena, cells, error));
    if (escaping)
        TRY(escape_cells(escaping, cells, count, arena, error));
    return guarded ? guard_null(style, cells, count, arena, error) : OK;
}

/* JSON has a line break or a character outside ASCII only in a string, so only with quotes. */
static enum status csv_write_collections(const struct style *style, const struct vector *vector,
                                         struct arena *arena, struct span *cells,
                                         struct error *error)
{
    TRY(json_write_quoted(vector, &style->options.scalar, arena, cells, error));
    escape_drop_quotes(cells, vector->entries, csv_delimiter(style).data[0]);
    return null_needs_guard(style) ? guard_null(style, cells, vector->entries, arena, error) : OK;
}

enum status delimited_measure(const struct style *style, const struct type *type,
                              const void *values, size_t count, struct arena *arena,
                              uint32_t *sizes, bool *done, struct error *error)
{
    const struct scalar_options *options = &style->options.scalar;
    const struct escaping *escaping = escaping_for(style, type);
    *done = !null_needs_guard(style) && (escaping || scalar_can_measure(type, options));
    if (!*done)
        return OK;
    if (!escaping)
        return scalar_measure(type, options, values, count, arena, sizes, error);

    struct span *cells = ARENA_ARRAY(arena, struct span, count);
    if (!cells)
        return arena_error(arena, error);
    TRY(delimited_write_marked(style, type, values, count, arena, cells, error));
    escape_measure(escaping, cells, count, sizes);
    return OK;
}

void delimited_header(const struct style *style, const struct field *columns, size_t count,
                      struct buffer *out)
{
    for (size_t i = 0; !style->options.no_header && i <= count; i++) {
        style->dialect->glue(style, columns, count, i, out);
        if (i < count)
            escape_append(&style->text, columns[i].name, out);
    }
}

static void separate(struct span delimiter, size_t count, size_t index, struct buffer *out)
{
    if (index == count)
        buffer_append_byte(out, '\n');
    else if (index > 0)
        buffer_append_span(out, delimiter);
}

static void csv_glue(const struct style *style, const struct field *columns, size_t count,
                     size_t index, struct buffer *out)
{
    (void)columns;
    separate(csv_delimiter(style), count, index, out);
}

static void tsv_glue(const struct style *style, const struct field *columns, size_t count,
                     size_t index, struct buffer *out)
{
    (void)style;
    (void)columns;
    separate(SPAN_LITERAL("\t"), count, index, out);
}

const struct dialect dialect_csv = {.name = "csv",
                                    .init = csv_init,
                                    .write = delimited_write,
                                    .measure = delimited_measure,
                                    .write_collections = csv_write_collections,
                                    .header = delimited_header,
                                    .glue = csv_glue};

const struct dialect dialect_tsv = {.name = "tsv",
                                    .init = tsv_init,
                                    .write = delimited_write,
                                    .measure = delimited_measure,
                                    .header = delimited_header,
                                    .glue = tsv_glue};

const struct dialect dialect_txt = {.name = "txt",
                                    .init = tsv_init,
                                    .write = delimited_write,
                                    .measure = delimited_measure,
                                    .glue = tsv_glue};
