#include "dataset/iceberg/avro.h"

#include <libdeflate.h>

#include "dataset/bounds.h"

#define SYNC_MARKER_BYTES 16

/*
 * Nulls and empty records take no bytes, so a count or a schema could keep the decoder busy with
 * no input at all. Real manifests have about one value per byte.
 */
#define STEPS_PER_BYTE 16

static struct span take_bytes(struct cursor *cursor)
{
    return cursor_take(cursor, (uint64_t)cursor_zigzag(cursor));
}

/* The number of items in the next block of an array or map; 0 at its end. */
static uint64_t take_item_count(struct cursor *cursor)
{
    int64_t count = cursor_zigzag(cursor);
    if (count >= 0)
        return (uint64_t)count;
    cursor_zigzag(cursor); /* the block's size */
    return -(uint64_t)count;
}

/* Passes the header's pairs, and returns the value of `key`. */
static struct span take_metadata(struct cursor *cursor, const char *key)
{
    struct span found = SPAN_LITERAL("");
    for (uint64_t left; (left = take_item_count(cursor));) {
        for (; left && !cursor->failed; left--) {
            bool is_wanted = span_is(take_bytes(cursor), key);
            struct span value = take_bytes(cursor);
            if (is_wanted)
                found = value;
        }
    }
    return found;
}

struct span avro_metadata(const struct avro_reader *reader, const char *key)
{
    struct cursor cursor = reader->header;
    return take_metadata(&cursor, key);
}

static enum status choose_codec(struct avro_reader *reader, struct error *error)
{
    struct span name = avro_metadata(reader, "avro.codec");
    reader->is_packed = name.size && !span_is(name, "null");
    if (span_is(name, "deflate"))
        reader->packing = PACKING_DEFLATE;
    else if (span_is(name, "snappy"))
        reader->packing = PACKING_SNAPPY;
    else if (span_is(name, "zstandard"))
        reader->packing = PACKING_ZSTD;
    else if (reader->is_packed)
        return FAIL(error, ERR_UNSUPPORTED, "the Avro codec \"%.*s\" is not supported",
                    SPAN_PRINT(name));
    return OK;
}

static enum status recall_schema(struct avro_memo *memo, struct span text, struct error *error)
{
    if (memo->type && span_equal(memo->text, text))
        return OK;
    arena_reset(&memo->arena);
    memo->type = NULL;
    memo->text = arena_copy(&memo->arena, text);
    if (!memo->text.data)
        return arena_error(&memo->arena, error);
    const struct avro_type *type;
    TRY(avro_schema_parse(text, &memo->arena, &type, error));
    memo->type = type;
    return OK;
}

enum status avro_open(struct avro_reader *reader, struct span bytes, struct avro_memo *memo,
                      struct error *error)
{
    *reader = (struct avro_reader){.file = cursor_over(bytes),
                                   .bytes_left = MAX_LOG_BYTES,
                                   .values = {.limit = MAX_ROW_BYTES}};
    const struct span magic = SPAN_LITERAL("Obj\1");
    if (!span_equal(cursor_take(&reader->file, magic.size), magic))
        return FAIL(error, ERR_CORRUPT, "not an Avro file");
    reader->header = reader->file;
    struct span schema = take_metadata(&reader->file, "avro.schema");
    reader->sync_marker = cursor_take(&reader->file, SYNC_MARKER_BYTES);
    if (reader->file.failed)
        return FAIL(error, ERR_CORRUPT, "the Avro header is cut short");
    TRY(choose_codec(reader, error));
    TRY(recall_schema(memo, schema, error));
    reader->type = memo->type;
    return OK;
}

void avro_release(struct avro_reader *reader)
{
    buffer_release(&reader->unpacked);
    arena_release(&reader->values);
}

static enum status unpack_block(struct avro_reader *reader, struct span *bytes, struct error *error)
{
    /* A snappy block ends with the CRC-32 of what it unpacks to. */
    bool has_checksum = reader->packing == PACKING_SNAPPY;
    struct cursor cursor = cursor_over(*bytes);
    struct span packed = cursor_take(&cursor, bytes->size - (has_checksum ? sizeof(uint32_t) : 0));
    TRY(unpack(reader->packing, packed, reader->bytes_left, &reader->unpacked, error));
    *bytes = buffer_span(&reader->unpacked);
    reader->bytes_left -= bytes->size;
    if (has_checksum && cursor_u32_big(&cursor) != libdeflate_crc32(0, bytes->data, bytes->size))
        return FAIL(error, ERR_CORRUPT, "an Avro block fails its checksum");
    return OK;
}

static enum status start_block(struct avro_reader *reader, struct error *error)
{
    int64_t records = cursor_zigzag(&reader->file);
    struct span bytes = take_bytes(&reader->file);
    if (records < 0 ||
        !span_equal(cursor_take(&reader->file, SYNC_MARKER_BYTES), reader->sync_marker))
        return FAIL(error, ERR_CORRUPT, "an Avro block is cut short or damaged");
    if (reader->is_packed)
        TRY(unpack_block(reader, &bytes, error));
    reader->block = cursor_over(bytes);
    reader->records_left = (uint64_t)records;
    reader->steps_left = STEPS_PER_BYTE * (bytes.size + 1);
    return OK;
}

static void decode(struct avro_reader *reader, const struct avro_type *type,
                   struct avro_value *value);

static struct span skip_items(struct avro_reader *reader, const struct avro_type *type)
{
    struct cursor *cursor = &reader->block;
    struct cursor start = *cursor;
    for (uint64_t left; (left = take_item_count(cursor));) {
        for (; left && !cursor->failed; left--) {
            if (type->kind == AVRO_MAP)
                take_bytes(cursor);
            decode(reader, type->members[0].type, NULL);
        }
    }
    return cursor_take(&start, start.left - cursor->left);
}

static const struct avro_value *decode_fields(struct avro_reader *reader,
                                              const struct avro_type *type, bool keep)
{
    struct avro_value *fields =
        keep ? ARENA_ARRAY(&reader->values, struct avro_value, type->member_count) : NULL;
    if (keep && !fields) {
        reader->lacked_memory = true;
        cursor_fail(&reader->block);
    }
    for (size_t i = 0; i < type->member_count && !reader->block.failed; i++)
        decode(reader, type->members[i].type, keep ? &fields[i] : NULL);
    return fields;
}

/* Only passes the value if `value` is NULL. A fault fails the block's cursor. */
static void decode(struct avro_reader *reader, const struct avro_type *type,
                   struct avro_value *value)
{
    struct cursor *cursor = &reader->block;
    while (type->kind == AVRO_UNION) {
        uint64_t branch = (uint64_t)cursor_zigzag(cursor);
        if (branch >= type->member_count)
            break;
        type = type->members[branch].type;
    }
    if (type->kind == AVRO_UNION || reader->steps_left == 0) {
        cursor_fail(cursor);
        return;
    }
    reader->steps_left--;

    struct avro_value made = {.type = type};
    switch (type->kind) {
    case AVRO_BOOLEAN:
        made.number = cursor_u8(cursor) != 0;
        break;
    case AVRO_INT:
    case AVRO_LONG:
    case AVRO_ENUM:
        made.number = cursor_zigzag(cursor);
        break;
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        made.bytes = cursor_take(cursor, type->kind == AVRO_FLOAT ? sizeof(float) : sizeof(double));
        break;
    case AVRO_BYTES:
    case AVRO_STRING:
        made.bytes = take_bytes(cursor);
        break;
    case AVRO_FIXED:
        made.bytes = cursor_take(cursor, type->size);
        break;
    case AVRO_RECORD:
        made.members = decode_fields(reader, type, value != NULL);
        break;
    case AVRO_ARRAY:
    case AVRO_MAP:
        made.bytes = skip_items(reader, type);
        break;
    case AVRO_NULL:
    case AVRO_UNION:
        break;
    }
    if (value)
        *value = made;
}

enum status avro_next(struct avro_reader *reader, const struct avro_value **record,
                      struct error *error)
{
    *record = NULL;
    while (reader->records_left == 0) {
        if (reader->block.left)
            return FAIL(error, ERR_CORRUPT, "an Avro block has %zu bytes after its last record",
                        reader->block.left);
        if (reader->file.left == 0)
            return OK;
        TRY(start_block(reader, error));
    }
    reader->records_left--;
    arena_reset(&reader->values);
    decode(reader, reader->type, &reader->record);
    if (reader->lacked_memory)
        return arena_error(&reader->values, error);
    if (reader->block.failed)
        return FAIL(error, ERR_CORRUPT, "an Avro record does not match the file's schema");
    *record = &reader->record;
    return OK;
}

const struct avro_value *avro_field(const struct avro_value *record, const char *name)
{
    if (!record || record->type->kind != AVRO_RECORD)
        return NULL;
    struct span wanted = span_of(name);
    for (size_t i = 0; i < record->type->member_count; i++) {
        if (span_equal(record->type->members[i].name, wanted))
            return record->members[i].type->kind == AVRO_NULL ? NULL : &record->members[i];
    }
    return NULL;
}

static bool is_integer(const struct avro_type *type)
{
    return type->kind == AVRO_INT || type->kind == AVRO_LONG;
}

int64_t avro_integer(const struct avro_value *record, const char *name, int64_t otherwise)
{
    const struct avro_value *field = avro_field(record, name);
    return field && is_integer(field->type) ? field->number : otherwise;
}

struct span avro_bytes(const struct avro_value *record, const char *name)
{
    const struct avro_value *field = avro_field(record, name);
    bool has_bytes = field && (field->type->kind == AVRO_STRING || field->type->kind == AVRO_BYTES);
    return has_bytes ? field->bytes : (struct span){0};
}

enum status avro_integers(const struct avro_value *array, struct buffer *out, struct error *error)
{
    if (array->type->kind != AVRO_ARRAY || !is_integer(array->type->members[0].type))
        return FAIL(error, ERR_CORRUPT, "not an array of integers");
    struct cursor cursor = cursor_over(array->bytes);
    for (uint64_t left; (left = take_item_count(&cursor));) {
        for (; left; left--) {
            int64_t item = cursor_zigzag(&cursor);
            buffer_append(out, &item, sizeof item);
        }
    }
    return buffer_check(out, error);
}
