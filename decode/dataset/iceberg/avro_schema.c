#include "dataset/iceberg/avro_schema.h"

#include "base/bounds.h"
#include "dataset/digest_map.h"
#include "dataset/lake/log_json.h"

struct avro_schema_parser {
    struct arena *arena;
    struct digest_map named; /* the types that are complete */
};

static const char *const kind_names[] = {
    [AVRO_NULL] = "null",   [AVRO_BOOLEAN] = "boolean", [AVRO_INT] = "int",
    [AVRO_LONG] = "long",   [AVRO_FLOAT] = "float",     [AVRO_DOUBLE] = "double",
    [AVRO_BYTES] = "bytes", [AVRO_STRING] = "string",   [AVRO_FIXED] = "fixed",
    [AVRO_ENUM] = "enum",   [AVRO_RECORD] = "record",   [AVRO_ARRAY] = "array",
    [AVRO_MAP] = "map",
};

static enum status parse_type(struct avro_schema_parser *parser, const json_t *json,
                              const struct avro_type **type, struct error *error);

/* Iceberg's names are unique without their namespace. */
static struct digest name_key(const char *name)
{
    const char *dot = strrchr(name, '.');
    return digest_key(0, span_of(dot ? dot + 1 : name));
}

static enum status define(struct avro_schema_parser *parser, const char *name,
                          const struct avro_type *type, struct error *error)
{
    const void **named = digest_map_insert_pointer(&parser->named, name_key(name), parser->arena);
    if (!named)
        return arena_error(parser->arena, error);
    *named = *named ? *named : type;
    return OK;
}

static enum status find_named(const struct avro_schema_parser *parser, const char *name,
                              const struct avro_type **type, struct error *error)
{
    *type = digest_map_find_pointer(&parser->named, name_key(name));
    return *type ? OK : FAIL(error, ERR_CORRUPT, "the type \"%.200s\" is not defined", name);
}

static const json_t *member_type(const json_t *json, enum avro_kind kind, size_t index)
{
    if (kind == AVRO_UNION)
        return json_array_get(json, index);
    if (kind == AVRO_RECORD)
        return json_object_get(json_array_get(json, index), "type");
    return json_object_get(json, kind == AVRO_ARRAY ? "items" : "values");
}

static enum status parse_members(struct avro_schema_parser *parser, const json_t *json,
                                 struct avro_type *type, struct error *error)
{
    if (type->kind == AVRO_RECORD)
        json = json_object_get(json, "fields");
    size_t count =
        type->kind == AVRO_RECORD || type->kind == AVRO_UNION ? json_array_size(json) : 1;
    struct avro_member *members = ARENA_ZEROED(parser->arena, struct avro_member, count);
    if (!members)
        return arena_error(parser->arena, error);
    for (size_t i = 0; i < count; i++) {
        if (type->kind == AVRO_RECORD)
            TRY(log_json_copy(json_object_get(json_array_get(json, i), "name"), "a field's name",
                              parser->arena, &members[i].name, error));
        TRY(parse_type(parser, member_type(json, type->kind, i), &members[i].type, error));
        type->height = MAX(type->height, members[i].type->height + 1);
    }
    if (type->height > MAX_NESTING)
        return FAIL(error, ERR_LIMIT, "types nest deeper than the limit of %d", MAX_NESTING);
    type->members = members;
    type->member_count = count;
    return OK;
}

static enum status parse_type(struct avro_schema_parser *parser, const json_t *json,
                              const struct avro_type **type, struct error *error)
{
    enum avro_kind kind = AVRO_UNION;
    if (!json_is_array(json)) {
        const char *name =
            json_is_string(json) ? json_string_value(json) : log_json_text(json, "type");
        if (!name)
            return FAIL(error, ERR_CORRUPT, "a type is missing or malformed");
        for (kind = AVRO_NULL; kind < AVRO_UNION && strcmp(name, kind_names[kind]) != 0;)
            kind++;
        if (kind == AVRO_UNION)
            return find_named(parser, name, type, error);
    }
    struct avro_type *made = ARENA_ARRAY(parser->arena, struct avro_type, 1);
    if (!made)
        return arena_error(parser->arena, error);
    *made = (struct avro_type){
        .kind = kind,
        .is_decimal = span_is(json_span(json_object_get(json, "logicalType")), "decimal"),
        .size = (uint64_t)log_json_integer(json, "size", -1),
    };
    if (kind >= AVRO_RECORD)
        TRY(parse_members(parser, json, made, error));
    *type = made;
    const char *own_name = log_json_text(json, "name");
    return own_name ? define(parser, own_name, made, error) : OK;
}

enum status avro_schema_parse(struct span text, struct arena *arena, const struct avro_type **type,
                              struct error *error)
{
    struct avro_schema_parser parser = {.arena = arena};
    json_t *json;
    enum status status = log_json_parse(text, &json, error);
    if (status == OK)
        status = parse_type(&parser, json, type, error);
    json_decref(json);
    return status == OK ? OK : error_prefix(error, "Avro schema");
}
