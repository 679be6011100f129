#include "dataset/iceberg/schema.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hex.h"
#include "dataset/bounds.h"
#include "dataset/iceberg/metadata.h"
#include "value/literal.h"

#define NAME_MAPPING "schema.name-mapping.default"
#define NUMBER_TEXT_BYTES 32

static const struct named_type iceberg_types[] = {
    {"int", TYPE_OF_INTEGER(32)},
    {"time", {.kind = TYPE_TIME, .physical = PHYSICAL_INT64, .unit = UNIT_MICROS}},
    {"timestamp", TYPE_OF_TIMESTAMP(UNIT_MICROS, false)},
    {"timestamptz", TYPE_OF_TIMESTAMP(UNIT_MICROS, true)},
    {"timestamp_ns", TYPE_OF_TIMESTAMP(UNIT_NANOS, false)},
    {"timestamptz_ns", TYPE_OF_TIMESTAMP(UNIT_NANOS, true)},
    {"uuid", {.kind = TYPE_UUID, .physical = PHYSICAL_FIXED, .length = 16}},
    {"unknown", TYPE_OF_NOTHING},
    {"fixed", {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY}},
    {"geometry", {.kind = TYPE_GEOMETRY, .physical = PHYSICAL_BYTE_ARRAY}},
    {"geography",
     {.kind = TYPE_GEOMETRY, .physical = PHYSICAL_BYTE_ARRAY, .annotation = "geography"}},
};

static const char *id_text(int64_t id, char text[NUMBER_TEXT_BYTES])
{
    snprintf(text, NUMBER_TEXT_BYTES, "%" PRId64, id);
    return text;
}

static enum status index_mapping(json_t *index, const json_t *entries, struct error *error)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        json_t *names = json_object_get(entry, "names");
        char key[NUMBER_TEXT_BYTES];
        id_text(log_json_integer(entry, "field-id", FIELD_NO_ID), key);
        if (names && json_object_set(index, key, names) != 0)
            return error_memory(error);
        TRY(index_mapping(index, json_object_get(entry, "fields"), error));
    }
    return OK;
}

static enum status read_mapping(struct schemas *schemas, struct error *error)
{
    struct span text =
        json_span(json_object_get(json_object_get(schemas->metadata, "properties"), NAME_MAPPING));
    if (!text.data)
        return OK;
    digest_add_span(&schemas->mapping_id, text);
    json_t *entries;
    if (log_json_parse(text, &entries, error) != OK)
        return error_prefix(error, NAME_MAPPING);
    schemas->stored_names = json_object();
    enum status status = schemas->stored_names
                             ? index_mapping(schemas->stored_names, entries, error)
                             : error_memory(error);
    json_decref(entries);
    return status;
}

static enum status copy_stored_names(const struct schemas *schemas, struct column *column,
                                     struct error *error)
{
    char key[NUMBER_TEXT_BYTES];
    const json_t *names = json_object_get(schemas->stored_names, id_text(column->field.id, key));
    struct span *copies = ARENA_ARRAY(schemas->arena, struct span, json_array_size(names));
    if (!copies)
        return arena_error(schemas->arena, error);
    for (size_t i = 0; i < json_array_size(names); i++)
        TRY(log_json_copy(json_array_get(names, i), "a mapped name", schemas->arena, &copies[i],
                          error));
    column->stored_names = copies;
    column->stored_name_count = json_array_size(names);
    return OK;
}

static enum status decode_hex(struct span *text, struct arena *arena, struct error *error)
{
    uint8_t *bytes = arena_alloc(arena, text->size / 2, 1);
    if (!bytes)
        return arena_error(arena, error);
    if (!hex_decode(*text, bytes))
        return FAIL(error, ERR_CORRUPT, "\"%.*s\" is not hexadecimal", SPAN_PRINT(*text));
    *text = (struct span){bytes, text->size / 2};
    return OK;
}

static enum status parse_default(const json_t *value, struct column *column, struct arena *arena,
                                 struct error *error)
{
    if (column->field.shape != SHAPE_LEAF) {
        bool has_no_values = json_is_object(value) && json_object_size(value) == 0;
        column->initial_kind = column->field.shape == SHAPE_STRUCT && has_no_values
                                   ? INITIAL_MEMBERS
                                   : INITIAL_UNUSABLE;
        return OK;
    }
    char number[NUMBER_TEXT_BYTES];
    struct span text = json_span(value);
    if (!text.data) {
        size_t size = json_dumpb(value, number, sizeof number, JSON_ENCODE_ANY);
        if (size == 0)
            return error_memory(error);
        if (size > sizeof number)
            return FAIL(error, ERR_CORRUPT, "not a single value");
        text = (struct span){(const uint8_t *)number, size};
    }
    if (column->field.type.kind == TYPE_BINARY)
        TRY(decode_hex(&text, arena, error));
    return literal_parse(&column->field.type, text, arena, &column->initial, error);
}

static enum status finish_field(const struct type_grammar *grammar, const json_t *field,
                                struct column *column, struct error *error)
{
    TRY(log_json_field_id(field, "id", &column->field.id, error));
    TRY(copy_stored_names(CONTAINER_OF(grammar, const struct schemas, grammar), column, error));
    const json_t *initial = log_json_member(field, "initial-default");
    if (initial && parse_default(initial, column, grammar->arena, error) != OK)
        return error_prefix(error, "initial-default");
    return OK;
}

static const struct type_grammar iceberg_grammar = {
    .types = iceberg_types,
    .type_count = COUNT_OF(iceberg_types),
    .list_name = "list",
    .element = {"element", "element-required"},
    .key = {"key", NULL},
    .value = {"value", "value-required"},
    .field_nullability = "required",
    .states_required = true,
    .finish_field = finish_field,
};

/* Keeps the first leaf of each id. */
static enum status index_columns(struct schemas *schemas, const struct column *column,
                                 struct error *error)
{
    if (column->field.shape == SHAPE_LEAF) {
        const void **leaf = digest_map_insert_pointer(
            &schemas->leaves, digest_key_of_number(0, column->field.id), schemas->arena);
        if (!leaf)
            return arena_error(schemas->arena, error);
        *leaf = *leaf ? *leaf : column;
    }
    for (size_t i = 0; column->field.shape == SHAPE_STRUCT && i < column->child_count; i++)
        TRY(index_columns(schemas, &column->children[i], error));
    return OK;
}

static enum status add_schema(struct schemas *schemas, const json_t *json, struct column *root,
                              struct error *error)
{
    TRY(json_type_parse_schema(&schemas->grammar, json, root, error));
    return index_columns(schemas, root, error);
}

enum status schemas_init(struct schemas *schemas, const json_t *metadata, const json_t *shown,
                         struct arena *arena, struct column *root, struct error *error)
{
    *schemas = (struct schemas){.grammar = iceberg_grammar,
                                .metadata = metadata,
                                .arena = arena,
                                .unread = json_array_size(json_object_get(metadata, "schemas"))};
    schemas->grammar.arena = arena;
    TRY(read_mapping(schemas, error));
    return add_schema(schemas, shown, root, error);
}

void schemas_release(struct schemas *schemas)
{
    json_decref(schemas->stored_names);
    *schemas = (struct schemas){0};
}

enum status schemas_find(struct schemas *schemas, int64_t id, const struct column **column,
                         struct error *error)
{
    struct digest key = digest_key_of_number(0, id);
    while (!(*column = digest_map_find_pointer(&schemas->leaves, key)) && schemas->unread) {
        const json_t *json =
            json_array_get(json_object_get(schemas->metadata, "schemas"), --schemas->unread);
        struct column *root = ARENA_ZEROED(schemas->arena, struct column, 1);
        if (!root)
            return arena_error(schemas->arena, error);
        TRY(add_schema(schemas, json, root, error));
    }
    return OK;
}

enum status schemas_read_spec(struct schemas *schemas, int64_t id, struct arena *arena,
                              struct partition_spec *spec, struct error *error)
{
    const json_t *fields =
        json_object_get(schemas->metadata, "partition-specs")
            ? json_object_get(metadata_find(schemas->metadata, "partition-specs", "spec-id", id),
                              "fields")
            : json_object_get(schemas->metadata, "partition-spec");
    if (!json_is_array(fields))
        return FAIL(error, ERR_CORRUPT, "the metadata has no partition spec %" PRId64, id);
    size_t count = json_array_size(fields);
    if (count > MAX_PARTITION_COLUMNS)
        return FAIL(error, ERR_LIMIT, "%zu partition fields are more than the limit of %d", count,
                    MAX_PARTITION_COLUMNS);
    *spec =
        (struct partition_spec){id, count, ARENA_ZEROED(arena, const struct column *, count), true};
    if (!spec->sources)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        const json_t *field = json_array_get(fields, i);
        struct span transform = json_span(json_object_get(field, "transform"));
        spec->is_unpartitioned &= span_is(transform, "void");
        if (span_is(transform, "identity"))
            TRY(schemas_find(schemas, log_json_integer(field, "source-id", FIELD_NO_ID),
                             &spec->sources[i], error));
    }
    return OK;
}
