#include "dataset/delta/schema.h"

#include <inttypes.h>
#include <strings.h>

#include "dataset/bounds.h"
#include "dataset/lake/json_type.h"

#define COLUMN_MAPPING_VERSION 2
#define TABLE_FEATURES_VERSION 3

enum mapping {
    MAPPING_NONE,
    MAPPING_NAME,
    MAPPING_ID,
};

struct delta_schema_parser {
    struct type_grammar grammar;
    enum mapping mapping;
};

static const char *const supported_features[] = {
    "columnMapping",       "deletionVectors",      "timestampNtz",
    "typeWidening",        "typeWidening-preview", "v2Checkpoint",
    "vacuumProtocolCheck", "variantShredding",     "variantShredding-preview",
    "variantType",         "variantType-preview",
};

static const struct named_type delta_types[] = {
    {"byte", TYPE_OF_INTEGER(8)},
    {"short", TYPE_OF_INTEGER(16)},
    {"integer", TYPE_OF_INTEGER(32)},
    {"timestamp", TYPE_OF_TIMESTAMP(UNIT_MICROS, true)},
    {"timestamp_ntz", TYPE_OF_TIMESTAMP(UNIT_MICROS, false)},
    {"void", TYPE_OF_NOTHING},
};

static enum status check_feature(struct span feature, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(supported_features); i++) {
        if (span_is(feature, supported_features[i]))
            return OK;
    }
    if (span_is(feature, "catalogManaged"))
        return FAIL(error, ERR_UNSUPPORTED,
                    "the table is catalogManaged, so only its catalog knows its newest commits");
    return FAIL(error, ERR_UNSUPPORTED, "the reader feature \"%.*s\" is not supported",
                SPAN_PRINT(feature));
}

static enum status check_protocol(const json_t *protocol, bool *maps_columns, struct error *error)
{
    int64_t version = log_json_integer(protocol, "minReaderVersion", 0);
    if (version < 1)
        return FAIL(error, ERR_CORRUPT, "the log has no protocol action with a minReaderVersion");
    if (version > TABLE_FEATURES_VERSION)
        return FAIL(error, ERR_UNSUPPORTED,
                    "minReaderVersion is %" PRId64 "; up to %d is supported", version,
                    TABLE_FEATURES_VERSION);
    const json_t *features = json_object_get(protocol, "readerFeatures");
    *maps_columns = version == COLUMN_MAPPING_VERSION;
    for (size_t i = 0; i < json_array_size(features); i++) {
        struct span feature = json_span(json_array_get(features, i));
        if (!feature.data)
            return FAIL(error, ERR_CORRUPT, "a reader feature is not a string");
        TRY(check_feature(feature, error));
        *maps_columns |= span_is(feature, "columnMapping");
    }
    return OK;
}

static enum status parse_mapping(const json_t *metadata, enum mapping *mapping, struct error *error)
{
    static const char *const modes[] = {
        [MAPPING_NONE] = "none", [MAPPING_NAME] = "name", [MAPPING_ID] = "id"};
    const char *mode =
        log_json_text(json_object_get(metadata, "configuration"), "delta.columnMapping.mode");
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        *mapping = (enum mapping)i;
        if (!mode || strcasecmp(mode, modes[i]) == 0)
            return OK;
    }
    return FAIL(error, ERR_UNSUPPORTED, "the column mapping mode \"%s\" is not supported", mode);
}

static bool is_widening(const struct type *from, const struct type *to)
{
    bool is_integer = from->kind == TYPE_SIGNED;
    bool is_long = from->physical == PHYSICAL_INT64;
    switch (to->kind) {
    case TYPE_SIGNED:
        return is_integer && from->precision <= to->precision;
    case TYPE_FLOAT:
        return to->physical == PHYSICAL_DOUBLE &&
               (from->kind == TYPE_FLOAT || (is_integer && !is_long));
    case TYPE_TIMESTAMP:
        return from->kind == TYPE_DATE && !to->utc;
    case TYPE_DECIMAL:
        /* Spark's preview of the feature allowed any decimal that is wide enough, so we do too. */
        return (is_integer || from->kind == TYPE_DECIMAL) && to->scale >= from->scale &&
               type_whole_digits(to) >= type_whole_digits(from);
    default:
        return false;
    }
}

static enum status check_type_changes(const struct type_grammar *grammar, const json_t *changes,
                                      struct error *error)
{
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const char *from_name = log_json_text(json_array_get(changes, i), "fromType");
        const char *to_name = log_json_text(json_array_get(changes, i), "toType");
        struct type from;
        struct type to;
        if (!json_type_parse_name(grammar, from_name, &from) ||
            !json_type_parse_name(grammar, to_name, &to) || !is_widening(&from, &to))
            return FAIL(error, ERR_UNSUPPORTED, "the type change from %s to %s is not supported",
                        from_name ? from_name : "?", to_name ? to_name : "?");
    }
    return OK;
}

static enum status parse_stored_name(const struct delta_schema_parser *parser, const json_t *field,
                                     struct span *name, struct error *error)
{
    static const char key[] = "delta.columnMapping.physicalName";
    if (parser->mapping == MAPPING_NONE)
        return log_json_copy(json_object_get(field, "name"), "name", parser->grammar.arena, name,
                             error);
    return log_json_copy(json_object_get(json_object_get(field, "metadata"), key), key,
                         parser->grammar.arena, name, error);
}

static enum status finish_field(const struct type_grammar *grammar, const json_t *field,
                                struct column *column, struct error *error)
{
    const struct delta_schema_parser *parser =
        CONTAINER_OF(grammar, const struct delta_schema_parser, grammar);
    const json_t *notes = json_object_get(field, "metadata");
    TRY(check_type_changes(grammar, json_object_get(notes, "delta.typeChanges"), error));
    if (parser->mapping == MAPPING_ID)
        return log_json_field_id(notes, "delta.columnMapping.id", &column->field.id, error);

    struct span *name = ARENA_ARRAY(grammar->arena, struct span, 1);
    if (!name)
        return arena_error(grammar->arena, error);
    column->stored_names = name;
    column->stored_name_count = 1;
    return parse_stored_name(parser, field, name, error);
}

static const struct type_grammar delta_grammar = {
    .types = delta_types,
    .type_count = COUNT_OF(delta_types),
    .list_name = "array",
    .element = {"elementType", "containsNull"},
    .key = {"keyType", NULL},
    .value = {"valueType", "valueContainsNull"},
    .field_nullability = "nullable",
    .finish_field = finish_field,
};

static const struct column *find_by_name(const struct column *root, const char *name)
{
    for (size_t i = 0; name && i < root->child_count; i++) {
        if (strcasecmp((const char *)root->children[i].field.name.data, name) == 0)
            return &root->children[i];
    }
    return NULL;
}

static enum status parse_partition_columns(const struct delta_schema_parser *parser,
                                           const json_t *names, const json_t *fields,
                                           struct delta_schema *schema, struct error *error)
{
    size_t count = json_array_size(names);
    if (count > MAX_PARTITION_COLUMNS)
        return FAIL(error, ERR_LIMIT, "%zu partition columns are more than the limit of %d", count,
                    MAX_PARTITION_COLUMNS);
    schema->partition_columns = ARENA_ARRAY(parser->grammar.arena, struct partition_column, count);
    if (!schema->partition_columns)
        return arena_error(parser->grammar.arena, error);
    schema->partition_column_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const struct column *column = find_by_name(schema->root, name);
        if (!column || column->field.shape != SHAPE_LEAF)
            return FAIL(error, ERR_CORRUPT,
                        "the partition column %s is not a plain column of the schema",
                        name ? name : "?");
        schema->partition_columns[i].column = column;
        TRY(parse_stored_name(parser,
                              json_array_get(fields, (size_t)(column - schema->root->children)),
                              &schema->partition_columns[i].stored_name, error));
    }
    return OK;
}

enum status delta_schema_parse(const json_t *protocol, const json_t *metadata, struct arena *arena,
                               struct delta_schema *schema, struct error *error)
{
    bool maps_columns;
    TRY(check_protocol(protocol, &maps_columns, error));
    struct span text = json_span(json_object_get(metadata, "schemaString"));
    if (!text.data)
        return FAIL(error, ERR_CORRUPT, "the log has no metaData action with a schemaString");
    const char *provider = log_json_text(json_object_get(metadata, "format"), "provider");
    if (provider && strcasecmp(provider, "parquet") != 0)
        return FAIL(error, ERR_UNSUPPORTED, "the data files' provider is \"%s\", not parquet",
                    provider);
    struct delta_schema_parser parser = {.grammar = delta_grammar, .mapping = MAPPING_NONE};
    parser.grammar.arena = arena;
    if (maps_columns)
        TRY(parse_mapping(metadata, &parser.mapping, error));
    schema->rules =
        (struct binding_rules){.by_id = parser.mapping == MAPPING_ID, .partition_wins = true};

    json_t *root;
    if (log_json_parse(text, &root, error) != OK)
        return error_prefix(error, "schemaString");
    enum status status = json_type_parse_schema(&parser.grammar, root, schema->root, error);
    if (status == OK)
        status = parse_partition_columns(&parser, json_object_get(metadata, "partitionColumns"),
                                         json_object_get(root, "fields"), schema, error);
    json_decref(root);
    return status;
}
