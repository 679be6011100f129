#include "value/type_name.h"

static const char *unit_name(int32_t digits)
{
    static const char *const names[] = {"s", "ms", "us", "ns"};
    return names[digits / 3];
}

static void append_clock(const char *name, const struct type *type, struct buffer *out)
{
    const char *zone = type->zone ? zone_name(type->zone) : "UTC";
    buffer_printf(out, "%s(%s, %s%s)", name, unit_name(type_unit_digits(type->unit)),
                  type->utc ? zone : "not UTC", type->physical == PHYSICAL_INT96 ? ", int96" : "");
}

static void append_scalar(const struct type *type, struct buffer *out)
{
    static const char *const names[] = {
        [TYPE_BOOLEAN] = "boolean", [TYPE_SIGNED] = "int",          [TYPE_UNSIGNED] = "uint",
        [TYPE_FLOAT] = "float",     [TYPE_DECIMAL] = "decimal",     [TYPE_DATE] = "date",
        [TYPE_TIME] = "time",       [TYPE_TIMESTAMP] = "timestamp", [TYPE_INTERVAL] = "interval",
        [TYPE_UUID] = "uuid",       [TYPE_STRING] = "string",       [TYPE_BINARY] = "binary",
        [TYPE_BSON] = "bson",       [TYPE_GEOMETRY] = "geometry",   [TYPE_JSON_TEXT] = "json",
        [TYPE_PERIOD] = "period",
    };
    const char *name = names[type->kind];
    switch (type->kind) {
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
        buffer_printf(out, "%s%d", name, type_integer_bits(type));
        break;
    case TYPE_FLOAT:
        buffer_printf(out, "%s%zu", name, 8 * type_width(type));
        break;
    case TYPE_DECIMAL:
        if (type->duration)
            buffer_printf(out, "duration(%s)", unit_name(type->scale));
        else
            buffer_printf(out, "%s(%d, %d)", name, type->precision, type->scale);
        break;
    case TYPE_PERIOD:
        buffer_printf(out, "%s(", name);
        frequency_append(type->frequency, out);
        buffer_append_byte(out, ')');
        break;
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        append_clock(name, type, out);
        break;
    default:
        buffer_append_text(out, name);
        if (type->kind == TYPE_BINARY && type->physical == PHYSICAL_FIXED)
            buffer_printf(out, "(%u)", type->length);
        if (type->kind == TYPE_INTERVAL && type->physical == PHYSICAL_INT32)
            buffer_append_text(out, "(months)");
    }
    if (type->annotation && strcmp(type->annotation, name) != 0)
        buffer_printf(out, " (%s)", type->annotation);
}

static void append_children(const char *name, const struct field *field, struct buffer *out)
{
    buffer_printf(out, "%s<", name);
    for (size_t i = 0; i < field->child_count; i++) {
        const struct field *child = &field->children[i];
        if (i)
            buffer_append_text(out, ", ");
        if (field->shape == SHAPE_STRUCT) {
            buffer_append_span(out, child->name);
            buffer_append_text(out, ": ");
        }
        type_name_append(child, out);
        if (!child->nullable)
            buffer_append_text(out, " not null");
    }
    buffer_append_byte(out, '>');
}

void type_name_append(const struct field *field, struct buffer *out)
{
    switch (field->shape) {
    case SHAPE_LEAF:
        append_scalar(&field->type, out);
        break;
    case SHAPE_STRUCT:
        append_children("struct", field, out);
        break;
    case SHAPE_LIST:
        append_children("list", field, out);
        break;
    case SHAPE_MAP:
        append_children("map", field, out);
        break;
    case SHAPE_VARIANT:
        buffer_append_text(out, "variant");
        break;
    }
    if (field->extension)
        buffer_printf(out, " (storage of %s)", field->extension);
    if (field->labels)
        buffer_printf(out, " (labels %s)", field->labels);
}
