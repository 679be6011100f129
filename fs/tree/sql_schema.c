/* schema.sql: a CREATE TABLE for table.csv, in SQL that SQLite, PostgreSQL and DuckDB share. */

#include <strings.h>

#include "fs/tree/internal.h"
#include "value/escape.h"

#define MOST_DECIMAL_DIGITS 38 /* DuckDB's limit */

/* What has no type that all three read from our text is TEXT, which loses nothing. */
static const char *name_type(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return "BOOLEAN";
    case TYPE_SIGNED:
        return type_integer_bits(type) <= 32 ? "INTEGER" : "BIGINT";
    case TYPE_UNSIGNED:
        return type_integer_bits(type) <= 32 ? "BIGINT" : "NUMERIC(20, 0)";
    case TYPE_FLOAT:
        return type->physical == PHYSICAL_DOUBLE ? "DOUBLE PRECISION" : "REAL";
    case TYPE_DATE:
        return "DATE";
    case TYPE_TIME:
        return type->utc ? "TIMETZ" : "TIME";
    case TYPE_TIMESTAMP:
        return type->utc ? "TIMESTAMPTZ" : "TIMESTAMP";
    case TYPE_UUID:
        return "UUID";
    default:
        return "TEXT";
    }
}

static void append_type(const struct field *column, struct buffer *out)
{
    const struct type *type = column->shape == SHAPE_LEAF ? &column->type : &TYPE_OF_STRING;
    if (type->kind == TYPE_DECIMAL && type->precision > 0 &&
        type->precision <= MOST_DECIMAL_DIGITS && type->scale >= 0 &&
        type->scale <= type->precision)
        buffer_printf(out, "NUMERIC(%d, %d)", type->precision, type->scale);
    else
        buffer_append_text(out, name_type(type));
}

enum status sql_schema_write(const struct call *call, const char *title, const struct field *schema,
                             struct buffer *out)
{
    /* PostgreSQL cuts longer names, and gives every table these columns. */
    static const char *const reserved[] = {"cmax", "cmin", "ctid", "tableoid",
                                           "xmax", "xmin", NULL};
    const struct name_rules rules = {.max_bytes = 63, .reserved = reserved};
    struct column_names *names;
    TRY(column_names_new(schema, &rules, &names, call->error));

    if (names->count == 0) {
        buffer_append_text(out, "-- The table has no columns.\n");
    } else {
        bool is_reserved = strncasecmp(title, "sqlite_", strlen("sqlite_")) == 0;
        struct buffer name = {0};
        buffer_append_text(&name, is_reserved ? "_" : "");
        name_make_valid(span_of(title), &name);
        buffer_append_text(out, "CREATE TABLE ");
        escape_append_quoted(buffer_span(&name), out);
        out->failed |= name.failed;
        buffer_release(&name);
        for (size_t i = 0; i < names->count; i++) {
            buffer_append_text(out, i ? ",\n    " : " (\n    ");
            escape_append_quoted(span_of(names->names[i]), out);
            buffer_append_byte(out, ' ');
            append_type(&names->columns[i], out);
        }
        buffer_append_text(out, "\n);\n");
    }
    column_names_free(names);
    return OK;
}
