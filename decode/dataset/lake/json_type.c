#include "dataset/lake/json_type.h"

#include <stdlib.h>

#include "dataset/bounds.h"
#include "dataset/listing.h"
#include "parquet/convention/spark.h"

#define MAX_DECIMAL_DIGITS 38
#define DECIMAL_BYTES 16 /* whatever the precision */

static const struct named_type shared_types[] = {
    {"binary", {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY}},
    {"boolean", {.kind = TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN}},
    {"date", {.kind = TYPE_DATE, .physical = PHYSICAL_INT32}},
    {"double", {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE}},
    {"float", {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT}},
    {"long", TYPE_OF_INTEGER(64)},
    {"string", {.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY}},
};

static bool find_type(const char *name, const struct named_type *types, size_t count,
                      struct type *type)
{
    /* Parameters, as in fixed[16] or geometry(srid:3857), make no difference to the text. */
    struct span base = {(const uint8_t *)name, strcspn(name, "([")};
    for (size_t i = 0; i < count; i++) {
        if (span_is(base, types[i].name)) {
            *type = types[i].type;
            return true;
        }
    }
    return false;
}

static bool parse_decimal(const char *name, struct type *type)
{
    const char *parameters = name_after(name, "decimal(");
    if (!parameters)
        return false;
    char *end;
    long precision = strtol(parameters, &end, 10);
    if (*end != ',')
        return false;
    long scale = strtol(end + 1, &end, 10);
    if (strcmp(end, ")") != 0 || precision < 1 || precision > MAX_DECIMAL_DIGITS || scale < 0 ||
        scale > precision)
        return false;
    *type = (struct type){.kind = TYPE_DECIMAL,
                          .physical = PHYSICAL_FIXED,
                          .length = DECIMAL_BYTES,
                          .precision = (int32_t)precision,
                          .scale = (int32_t)scale};
    return true;
}

bool json_type_parse_name(const struct type_grammar *grammar, const char *name, struct type *type)
{
    return name && (find_type(name, shared_types, COUNT_OF(shared_types), type) ||
                    find_type(name, grammar->types, grammar->type_count, type) ||
                    parse_decimal(name, type) || spark_interval_type(span_of(name), type));
}

static enum status make_group(struct column *column, enum shape shape, size_t count,
                              struct arena *arena, struct error *error)
{
    static const char *const type_names[] = {[SHAPE_STRUCT] = "struct",
                                             [SHAPE_LIST] = "list",
                                             [SHAPE_MAP] = "map",
                                             [SHAPE_VARIANT] = "variant"};
    unsigned depth = 0;
    for (const struct column *above = column->parent; above; above = above->parent)
        depth++;
    if (depth >= MAX_NESTING)
        return FAIL(error, ERR_LIMIT, "the schema nests deeper than the limit of %d", MAX_NESTING);
    if (count > MAX_COLUMNS)
        return FAIL(error, ERR_LIMIT, "%zu columns are more than the limit of %d", count,
                    MAX_COLUMNS);
    column->children = ARENA_ZEROED(arena, struct column, count);
    if (!column->children)
        return arena_error(arena, error);
    column->child_count = count;
    column->field.shape = shape;
    column->type_name = type_names[shape];
    for (size_t i = 0; i < count; i++) {
        column->children[i].parent = column;
        column->children[i].field.id = FIELD_NO_ID;
    }
    if (shape == SHAPE_LIST) {
        column->children[0].field.name = SPAN_LITERAL("element");
    } else if (shape == SHAPE_MAP) {
        column->children[0].field.name = SPAN_LITERAL("key");
        column->children[1].field.name = SPAN_LITERAL("value");
    }
    return OK;
}

static enum status parse_named(const struct type_grammar *grammar, const char *name,
                               struct column *column, struct error *error)
{
    if (strcmp(name, "variant") == 0)
        return make_group(column, SHAPE_VARIANT, 0, grammar->arena, error);
    if (!json_type_parse_name(grammar, name, &column->field.type))
        return FAIL(error, ERR_UNSUPPORTED, "the type \"%.200s\" is not supported", name);
    column->type_name = arena_string(grammar->arena, span_of(name));
    return column->type_name ? OK : arena_error(grammar->arena, error);
}

static enum status parse_type(const struct type_grammar *grammar, const json_t *json,
                              struct column *column, struct error *error);

static enum status parse_child(const struct type_grammar *grammar, const json_t *json,
                               struct child_keys keys, struct column *child, struct error *error)
{
    if (keys.nullability) {
        const json_t *flag = json_object_get(json, keys.nullability);
        child->field.nullable =
            grammar->states_required ? !json_is_true(flag) : !json_is_false(flag);
    }
    return parse_type(grammar, json_object_get(json, keys.type), child, error);
}

static enum status parse_struct(const struct type_grammar *grammar, const json_t *json,
                                struct column *column, struct error *error)
{
    const json_t *fields = json_object_get(json, "fields");
    if (!json_is_array(fields))
        return FAIL(error, ERR_CORRUPT, "a struct has no fields");
    TRY(make_group(column, SHAPE_STRUCT, json_array_size(fields), grammar->arena, error));
    const struct child_keys keys = {"type", grammar->field_nullability};
    for (size_t i = 0; i < column->child_count; i++) {
        const json_t *field = json_array_get(fields, i);
        struct column *child = &column->children[i];
        TRY(log_json_copy(json_object_get(field, "name"), "a column's name", grammar->arena,
                          &child->field.name, error));
        if (parse_child(grammar, field, keys, child, error) != OK ||
            grammar->finish_field(grammar, field, child, error) != OK)
            return error_prefix(error, "%.*s", SPAN_PRINT(child->field.name));
    }
    return OK;
}

static enum status parse_type(const struct type_grammar *grammar, const json_t *json,
                              struct column *column, struct error *error)
{
    if (json_is_string(json))
        return parse_named(grammar, json_string_value(json), column, error);
    struct span kind = json_span(json_object_get(json, "type"));
    if (span_is(kind, "struct"))
        return parse_struct(grammar, json, column, error);
    if (span_is(kind, grammar->list_name)) {
        TRY(make_group(column, SHAPE_LIST, 1, grammar->arena, error));
        return parse_child(grammar, json, grammar->element, &column->children[0], error);
    }
    if (span_is(kind, "map")) {
        TRY(make_group(column, SHAPE_MAP, 2, grammar->arena, error));
        TRY(parse_child(grammar, json, grammar->key, &column->children[0], error));
        return parse_child(grammar, json, grammar->value, &column->children[1], error);
    }
    /* Spark stores its user-defined types, such as MLlib's vectors, as a plain type. */
    if (span_is(kind, "udt"))
        return parse_type(grammar, json_object_get(json, "sqlType"), column, error);
    return FAIL(error, ERR_CORRUPT, "the type is missing or malformed");
}

enum status json_type_parse_schema(const struct type_grammar *grammar, const json_t *json,
                                   struct column *root, struct error *error)
{
    if (parse_struct(grammar, json, root, error) != OK ||
        column_finish(root, grammar->arena, error) != OK)
        return error_prefix(error, "schema");
    return OK;
}
