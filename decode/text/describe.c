#include "text/describe.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "text/describe_file.h"
#include "value/escape.h"
#include "value/type_name.h"

/* One long name or type does not push all the other lines of schema.txt to the right. */
#define WIDEST_ALIGNED 40
#define GUTTER 2

/* What both descriptions start from. */
struct outline {
    struct arena arena;
    uint64_t rows;
    const struct field *columns;
    size_t column_count;
    struct buffer type; /* of the column at hand */
};

static enum status outline_init(struct outline *outline, struct table *table, struct error *error)
{
    TRY(table_prepare(table, error));
    TRY(table_count_rows(table, &outline->rows, error));
    return field_flatten(&table->schema, &table->schema, &outline->arena, &outline->columns,
                         &outline->column_count, error);
}

static struct span outline_type(struct outline *outline, size_t column)
{
    outline->type.size = 0;
    type_name_append(&outline->columns[column], &outline->type);
    return buffer_span(&outline->type);
}

typedef enum status description_fn(struct outline *outline, struct table *table, struct buffer *out,
                                   struct error *error);

static enum status describe(description_fn *write, struct table *table, struct buffer *out,
                            struct error *error)
{
    struct outline outline = {0};
    enum status status = outline_init(&outline, table, error);
    if (status == OK)
        status = write(&outline, table, out, error);
    if (status == OK && (outline.type.failed || out->failed))
        status = error_memory(error);
    buffer_release(&outline.type);
    arena_release(&outline.arena);
    return status;
}

/* Appends text with its control bytes made visible, and returns how many characters that took. */
static size_t append_visible(struct span text, struct buffer *out)
{
    size_t characters = 0;
    size_t start = out->size;
    escape_append(escaping_plain(true), text, out);
    for (size_t i = start; i < out->size; i++)
        characters += !utf8_is_continuation(out->data[i]);
    return characters;
}

static void widen(size_t *width, struct span text, struct buffer *scratch)
{
    size_t size = scratch->size;
    size_t characters = append_visible(text, scratch);
    scratch->size = size;
    if (characters <= WIDEST_ALIGNED)
        *width = MAX(*width, characters);
}

static void append_padded(struct span text, size_t width, struct buffer *out)
{
    size_t characters = append_visible(text, out);
    buffer_printf(out, "%*s", (int)(width - MIN(width, characters) + GUTTER), "");
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static enum status write_schema(struct outline *outline, struct table *table, struct buffer *out,
                                struct error *error)
{
    buffer_printf(out, "%" PRIu64 " row%s, %zu column%s\n", outline->rows, plural(outline->rows),
                  outline->column_count, plural(outline->column_count));
    const char *remark = table_base(table)->remark;
    if (remark) {
        append_visible(span_of(remark), out);
        buffer_append_byte(out, '\n');
    }
    buffer_append_byte(out, '\n');

    size_t name_width = 0;
    size_t type_width = 0;
    for (size_t i = 0; i < outline->column_count; i++) {
        widen(&name_width, outline->columns[i].name, out);
        widen(&type_width, outline_type(outline, i), out);
    }
    for (size_t i = 0; i < outline->column_count; i++) {
        append_padded(outline->columns[i].name, name_width, out);
        append_padded(outline_type(outline, i), type_width, out);
        buffer_append_text(out, outline->columns[i].nullable ? "nullable\n" : "not null\n");
    }
    return buffer_check(out, error);
}

static void write_columns(struct outline *outline, struct buffer *out)
{
    buffer_append_text(out, ",\n  \"columns\": [");
    for (size_t i = 0; i < outline->column_count; i++) {
        const struct field *column = &outline->columns[i];
        buffer_printf(out, "%s\n    {\"name\": ", i ? "," : "");
        escape_append(escaping_json(false), column->name, out);
        buffer_append_text(out, ", \"type\": ");
        escape_append(escaping_json(false), outline_type(outline, i), out);
        if (column->labels)
            buffer_printf(out, ", \"labels\": %s", column->labels);
        buffer_printf(out, ", \"nullable\": %s}", column->nullable ? "true" : "false");
    }
    buffer_append_text(out, "\n  ]");
}

static enum status write_metadata(struct outline *outline, struct table *table, struct buffer *out,
                                  struct error *error)
{
    buffer_printf(out, "{\n  \"rows\": %" PRIu64, outline->rows);
    write_columns(outline, out);
    const char *remark = table_base(table)->remark;
    if (remark) {
        buffer_append_text(out, ",\n  \"remark\": ");
        escape_append(escaping_json(false), span_of(remark), out);
    }
    TRY(describe_files(table_base(table), out, error));
    buffer_append_text(out, "\n}\n");
    return OK;
}

enum status describe_schema(struct table *table, struct buffer *out, struct error *error)
{
    return describe(write_schema, table, out, error);
}

enum status describe_metadata(struct table *table, struct buffer *out, struct error *error)
{
    return describe(write_metadata, table, out, error);
}
