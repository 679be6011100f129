/*
 * BSON as JSON. A value with a Parquet counterpart gets that type's text; MongoDB's own types
 * take their form from its Extended JSON.
 */
#include <bson/bson.h>

#include "base/bounds.h"
#include "value/escape.h"
#include "value/json.h"
#include "value/scalar/chunk.h"
#include "value/template.h"

#define OBJECT_ID_TEXT_BYTES 25

struct bson_writer {
    const struct span *values;
    struct template template;
    struct template_lane strings, binaries, integers, doubles, instants, uuids;
};

static enum status write_container(struct bson_writer *writer, struct span bytes, bool keyed,
                                   unsigned depth, struct error *error);

static ALWAYS_INLINE void write_string(struct bson_writer *writer, const char *text, size_t size)
{
    template_string(&writer->template, &writer->strings,
                    (struct span){(const uint8_t *)text, size});
}

static void write_binary(struct bson_writer *writer, const bson_iter_t *item)
{
    bson_subtype_t subtype;
    uint32_t size;
    const uint8_t *data;
    bson_iter_binary(item, &subtype, &size, &data);
    if (subtype == BSON_SUBTYPE_UUID && size == UUID_SIZE)
        template_scalar(&writer->template, &writer->uuids, data, UUID_SIZE);
    else
        template_bytes(&writer->template, &writer->binaries, (struct span){data, size});
}

static void write_object_id(struct bson_writer *writer, const bson_oid_t *id)
{
    char text[OBJECT_ID_TEXT_BYTES];
    bson_oid_to_string(id, text);
    escape_append(escaping_json(false), span_of(text), &writer->template.text);
}

static void write_decimal(struct bson_writer *writer, const bson_iter_t *item)
{
    bson_decimal128_t value;
    char text[BSON_DECIMAL128_STRING];
    bson_iter_decimal128(item, &value);
    bson_decimal128_to_string(&value, text);
    if (strchr(text, 'N'))
        template_text(&writer->template, "\"nan\"");
    else if (strchr(text, 'I'))
        template_text(&writer->template, text[0] == '-' ? "\"-inf\"" : "\"inf\"");
    else
        template_text(&writer->template, text);
}

static void write_regex(struct bson_writer *writer, const bson_iter_t *item)
{
    const char *flags;
    const char *pattern = bson_iter_regex(item, &flags);
    template_text(&writer->template, "{\"$regularExpression\":{\"pattern\":");
    write_string(writer, pattern, strlen(pattern));
    template_text(&writer->template, ",\"options\":");
    write_string(writer, flags, strlen(flags));
    template_text(&writer->template, "}}");
}

static void write_log_position(struct bson_writer *writer, const bson_iter_t *item)
{
    uint32_t seconds, increment;
    bson_iter_timestamp(item, &seconds, &increment);
    template_text(&writer->template, "{\"$timestamp\":{\"t\":");
    template_int64(&writer->template, &writer->integers, seconds);
    template_text(&writer->template, ",\"i\":");
    template_int64(&writer->template, &writer->integers, increment);
    template_text(&writer->template, "}}");
}

static void write_pointer(struct bson_writer *writer, const bson_iter_t *item)
{
    uint32_t size;
    const char *collection;
    const bson_oid_t *id;
    bson_iter_dbpointer(item, &size, &collection, &id);
    template_text(&writer->template, "{\"$dbPointer\":{\"$ref\":");
    write_string(writer, collection, size);
    template_text(&writer->template, ",\"$id\":");
    write_object_id(writer, id);
    template_text(&writer->template, "}}");
}

static enum status write_closure(struct bson_writer *writer, const bson_iter_t *item,
                                 unsigned depth, struct error *error)
{
    uint32_t code_size, scope_size;
    const uint8_t *scope;
    const char *code = bson_iter_codewscope(item, &code_size, &scope_size, &scope);
    template_text(&writer->template, "{\"$code\":");
    write_string(writer, code, code_size);
    template_text(&writer->template, ",\"$scope\":");
    TRY(write_container(writer, (struct span){scope, scope_size}, true, depth + 1, error));
    template_text(&writer->template, "}");
    return OK;
}

static enum status write_item(struct bson_writer *writer, const bson_iter_t *item, unsigned depth,
                              struct error *error)
{
    uint32_t size;
    const uint8_t *data;
    const char *text;
    double number;
    switch (bson_iter_type_unsafe(item)) {
    case BSON_TYPE_DOCUMENT:
        bson_iter_document(item, &size, &data);
        return write_container(writer, (struct span){data, size}, true, depth + 1, error);
    case BSON_TYPE_ARRAY:
        bson_iter_array(item, &size, &data);
        return write_container(writer, (struct span){data, size}, false, depth + 1, error);
    case BSON_TYPE_CODEWSCOPE:
        return write_closure(writer, item, depth, error);
    case BSON_TYPE_UTF8:
        text = bson_iter_utf8(item, &size);
        write_string(writer, text, size);
        break;
    case BSON_TYPE_CODE:
        text = bson_iter_code(item, &size);
        write_string(writer, text, size);
        break;
    case BSON_TYPE_SYMBOL:
        text = bson_iter_symbol(item, &size);
        write_string(writer, text, size);
        break;
    case BSON_TYPE_INT32:
    case BSON_TYPE_INT64:
        template_int64(&writer->template, &writer->integers, bson_iter_as_int64(item));
        break;
    case BSON_TYPE_DATE_TIME:
        template_int64(&writer->template, &writer->instants, bson_iter_date_time(item));
        break;
    case BSON_TYPE_DOUBLE:
        number = bson_iter_double(item);
        template_scalar(&writer->template, &writer->doubles, &number, sizeof number);
        break;
    case BSON_TYPE_BOOL:
        template_text(&writer->template, bson_iter_bool(item) ? "true" : "false");
        break;
    case BSON_TYPE_BINARY:
        write_binary(writer, item);
        break;
    case BSON_TYPE_OID:
        write_object_id(writer, bson_iter_oid(item));
        break;
    case BSON_TYPE_DECIMAL128:
        write_decimal(writer, item);
        break;
    case BSON_TYPE_REGEX:
        write_regex(writer, item);
        break;
    case BSON_TYPE_TIMESTAMP:
        write_log_position(writer, item);
        break;
    case BSON_TYPE_DBPOINTER:
        write_pointer(writer, item);
        break;
    case BSON_TYPE_MINKEY:
        template_text(&writer->template, "{\"$minKey\":1}");
        break;
    case BSON_TYPE_MAXKEY:
        template_text(&writer->template, "{\"$maxKey\":1}");
        break;
    default: /* null and undefined: the iterator stops at a type that it does not know */
        template_text(&writer->template, "null");
    }
    return OK;
}

static enum status write_container(struct bson_writer *writer, struct span bytes, bool keyed,
                                   unsigned depth, struct error *error)
{
    if (depth > MAX_NESTING)
        return FAIL(error, ERR_LIMIT, "a BSON value is nested more than %d deep", MAX_NESTING);
    bson_t document;
    bson_iter_t item;
    if (!bytes.size || !bson_init_static(&document, bytes.data, bytes.size) ||
        !bson_iter_init(&item, &document))
        return FAIL(error, ERR_CORRUPT, "a value of %zu bytes is not a BSON document", bytes.size);

    struct template *template = &writer->template;
    buffer_append_byte(&template->text, keyed ? '{' : '[');
    for (bool first = true; bson_iter_next(&item); first = false) {
        if (!first)
            template_text(template, ",");
        if (keyed) {
            write_string(writer, bson_iter_key_unsafe(&item), bson_iter_key_len(&item));
            template_text(template, ":");
        }
        TRY(write_item(writer, &item, depth, error));
        TRY(template_check(template, error));
    }
    if (item.err_off)
        return FAIL(error, ERR_CORRUPT, "a BSON document is damaged at byte %u", item.err_off);
    buffer_append_byte(&template->text, keyed ? '}' : ']');
    return OK;
}

static enum status write_value(void *context, size_t index, struct error *error)
{
    struct bson_writer *writer = context;
    return write_container(writer, writer->values[index], true, 0, error);
}

enum status bson_json_write(const struct scalar_chunk *chunk, struct span *cells)
{
    struct bson_writer writer = {
        .values = (const struct span *)chunk->values,
        .template = {.render = json_write_scalars, .options = chunk->options},
        .strings.type = TYPE_OF_STRING,
        .binaries.type = {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY},
        .integers.type = TYPE_OF_INT64,
        .doubles.type = {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
        .instants.type = {TYPE_TIMESTAMP, PHYSICAL_INT64, .unit = UNIT_MILLIS, .utc = true},
        .uuids.type = {.kind = TYPE_UUID, .physical = PHYSICAL_FIXED, .length = UUID_SIZE},
    };
    return template_write(&writer.template, write_value, &writer, chunk->count, chunk->arena, cells,
                          chunk->error);
}
