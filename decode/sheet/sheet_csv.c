#include "sheet/sheet_dialects.h"
#include "text/delimited.h"
#include "value/calendar.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define GUARD '\''

/* Between these, a date has no sign in any time zone: 0000-01-03 and 9999-12-30. */
#define FIRST_UNSIGNED_SECOND (-719526 * (int64_t)SECONDS_PER_DAY)
#define LAST_UNSIGNED_SECOND (2932895 * (int64_t)SECONDS_PER_DAY)

static bool starts_formula(struct span text)
{
    static const bool starters[UINT8_MAX + 1] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\r'] = true,
    };
    return text.size && starters[text.data[0]];
}

/* A spreadsheet would work out +10000-01-01 as 9998. */
static bool may_have_sign(const struct type *type, const void *values, size_t count)
{
    if (type->physical == PHYSICAL_INT96)
        return true;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t value = type_integer(type, values, i);
        least = MIN(least, value);
        most = MAX(most, value);
    }
    struct type wide = *type;
    wide.physical = PHYSICAL_INT64;
    int64_t first = type->kind == TYPE_TIME ? 0 : FIRST_UNSIGNED_SECOND;
    return count && (instant_of_value(&wide, &least, 0).seconds < first ||
                     instant_of_value(&wide, &most, 0).seconds > LAST_UNSIGNED_SECOND);
}

/* False if it is plain, without writing them, that none of these values needs a guard. */
static bool may_need_guard(const struct style *style, const struct type *type, const void *values,
                           size_t count)
{
    if (type->kind == TYPE_DATE || type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP)
        return may_have_sign(type, values, count);
    if (type->kind == TYPE_PERIOD)
        return true;
    if (type->kind == TYPE_BINARY && style->options.scalar.binary != BINARY_ESCAPED)
        return style->options.scalar.binary == BINARY_BASE64;
    if (type->kind != TYPE_STRING && type->kind != TYPE_BINARY)
        return false;
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= starts_formula(type_bytes(type, values, i));
    return found;
}

/* Sets `cells` to the values' text with its guards, and `*escaping` to what it still needs. */
static enum status write_guarded(const struct style *style, const struct type *type,
                                 const void *values, size_t count, struct arena *arena,
                                 struct span *cells, const struct escaping **escaping,
                                 struct error *error)
{
    bool binary = type->kind == TYPE_BINARY;
    *escaping = binary ? &style->binary : &style->text;
    TRY(delimited_write_marked(style, type, values, count, arena, cells, error));
    for (size_t i = 0; i < count; i++) {
        /* In a byte array, tab and CR are about to become \x09 and \x0d. */
        if (!starts_formula(cells[i]) || (binary && cells[i].data[0] < ' ') ||
            delimited_is_number(type, type_bytes(type, values, i)))
            continue;
        uint8_t *guarded = arena_alloc(arena, cells[i].size + 1, 1);
        if (!guarded)
            return arena_error(arena, error);
        guarded[0] = GUARD;
        memcpy(guarded + 1, cells[i].data, cells[i].size);
        cells[i] = (struct span){guarded, cells[i].size + 1};
    }
    return OK;
}

static enum status write_cells(const struct style *style, const struct type *type,
                               const void *values, size_t count, struct arena *arena,
                               struct span *cells, struct error *error)
{
    if (!may_need_guard(style, type, values, count))
        return delimited_write(style, type, values, count, arena, cells, error);
    const struct escaping *escaping;
    TRY(write_guarded(style, type, values, count, arena, cells, &escaping, error));
    return escape_cells(escaping, cells, count, arena, error);
}

static enum status measure_cells(const struct style *style, const struct type *type,
                                 const void *values, size_t count, struct arena *arena,
                                 uint32_t *sizes, bool *done, struct error *error)
{
    *done = false;
    if (may_need_guard(style, type, values, count))
        return OK;
    return delimited_measure(style, type, values, count, arena, sizes, done, error);
}

static void write_glue(const struct style *style, const struct field *columns, size_t count,
                       size_t index, struct buffer *out)
{
    if (index == count)
        buffer_append_byte(out, '\r');
    dialect_csv.glue(style, columns, count, index, out);
}

static void write_header(const struct style *style, const struct field *columns, size_t count,
                         struct buffer *out)
{
    struct buffer name = {0};
    buffer_append_text(out, BYTE_ORDER_MARK);
    for (size_t i = 0; i < count; i++) {
        name.size = 0;
        if (starts_formula(columns[i].name))
            buffer_append_byte(&name, GUARD);
        buffer_append_span(&name, columns[i].name);
        escape_append(&style->text, buffer_span(&name), out);
        write_glue(style, columns, count, i + 1, out);
    }
    out->failed |= name.failed;
    buffer_release(&name);
}

const struct dialect dialect_sheet_csv = {
    .name = "sheet csv",
    .init = csv_init,
    .write = write_cells,
    .measure = measure_cells,
    .header = write_header,
    .glue = write_glue,
};
