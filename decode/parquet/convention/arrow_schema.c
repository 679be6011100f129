/* The message is a FlatBuffer: tables that find their members by slot, linked by offsets. */
#include "parquet/convention/arrow_schema.h"

#include "base/bounds.h"
#include "base/cursor.h"

#define CONTINUATION_MARK UINT32_MAX /* since Arrow 0.15 */
#define HEADER_IS_SCHEMA 1
#define LINK_SIZE sizeof(uint32_t)
#define NOWHERE 0 /* the root's link lies there, so no table can */

enum slot {
    MESSAGE_HEADER_TYPE = 1,
    MESSAGE_HEADER = 2,
    SCHEMA_FIELDS = 1,
    FIELD_NAME = 0,
    FIELD_TYPE_TYPE = 2,
    FIELD_TYPE = 3,
    FIELD_CHILDREN = 5,
    FIELD_METADATA = 6,
    PAIR_KEY = 0,
    PAIR_VALUE = 1,
    INT_BITS = 0,
    INT_IS_SIGNED = 1,
    TEMPORAL_UNIT = 0,
    TIMESTAMP_ZONE = 1,
};

/* As with a cursor, what lies outside the bytes reads as zeros and sets `failed` for good. */
struct flatbuffer {
    struct span bytes;
    size_t links_left; /* vectors can be shared, so a few bytes could hold an endless tree */
    bool failed;
};

static struct span bytes_at(struct flatbuffer *in, uint64_t at, uint64_t size)
{
    struct cursor cursor = cursor_over(in->bytes);
    cursor_take(&cursor, at);
    struct span bytes = cursor_take(&cursor, size);
    in->failed |= cursor.failed;
    return bytes;
}

static uint32_t number_at(struct flatbuffer *in, uint64_t at, size_t size)
{
    struct cursor cursor = cursor_over(bytes_at(in, at, size));
    return (uint32_t)cursor_uint(&cursor, size);
}

static uint64_t follow_link(struct flatbuffer *in, uint64_t link)
{
    return link + number_at(in, link, LINK_SIZE);
}

/* Where a table's member lies, or NOWHERE. */
static uint64_t find_member(struct flatbuffer *in, uint64_t table, enum slot slot)
{
    if (table == NOWHERE)
        return NOWHERE;
    uint64_t vtable = table - (uint64_t)(int32_t)number_at(in, table, sizeof(int32_t));
    size_t entry = (2 + (size_t)slot) * sizeof(uint16_t); /* after its size and the table's */
    if (entry >= number_at(in, vtable, sizeof(uint16_t)))
        return NOWHERE;
    uint32_t offset = number_at(in, vtable + entry, sizeof(uint16_t));
    return offset ? table + offset : NOWHERE;
}

static uint32_t read_scalar(struct flatbuffer *in, uint64_t table, enum slot slot, size_t size,
                            uint32_t by_default)
{
    uint64_t at = find_member(in, table, slot);
    return at == NOWHERE ? by_default : number_at(in, at, size);
}

static uint64_t read_link(struct flatbuffer *in, uint64_t table, enum slot slot)
{
    uint64_t at = find_member(in, table, slot);
    return at == NOWHERE ? NOWHERE : follow_link(in, at);
}

static struct span read_string(struct flatbuffer *in, uint64_t table, enum slot slot)
{
    uint64_t at = read_link(in, table, slot);
    return bytes_at(in, at + LINK_SIZE, at == NOWHERE ? 0 : number_at(in, at, LINK_SIZE));
}

/* Returns the length of a vector of tables, and sets where the link to its first lies. */
static size_t read_vector(struct flatbuffer *in, uint64_t table, enum slot slot, uint64_t *first)
{
    uint64_t at = read_link(in, table, slot);
    size_t count = at == NOWHERE ? 0 : number_at(in, at, LINK_SIZE);
    *first = at + LINK_SIZE;
    in->failed |= count > in->links_left;
    if (in->failed)
        return 0;
    in->links_left -= count;
    return count;
}

static void read_type(struct flatbuffer *in, uint64_t table, struct arrow_field *field)
{
    field->type = read_scalar(in, table, FIELD_TYPE_TYPE, 1, 0);
    uint64_t type = read_link(in, table, FIELD_TYPE);
    if (field->type == ARROW_INT) {
        field->bits = read_scalar(in, type, INT_BITS, sizeof(int32_t), 0);
        field->is_signed = read_scalar(in, type, INT_IS_SIGNED, 1, false);
    } else if (field->type == ARROW_TIMESTAMP) {
        field->unit = read_scalar(in, type, TEMPORAL_UNIT, sizeof(int16_t), ARROW_SECONDS);
        field->zone = read_string(in, type, TIMESTAMP_ZONE);
    } else if (field->type == ARROW_TIME || field->type == ARROW_DURATION) {
        field->unit = read_scalar(in, type, TEMPORAL_UNIT, sizeof(int16_t), ARROW_MILLIS);
    }
    in->failed |= field->unit > ARROW_NANOS;
}

static void read_extension(struct flatbuffer *in, uint64_t table, struct arrow_field *field)
{
    uint64_t link;
    for (size_t left = read_vector(in, table, FIELD_METADATA, &link); left; left--) {
        uint64_t pair = follow_link(in, link);
        struct span key = read_string(in, pair, PAIR_KEY);
        if (span_is(key, "ARROW:extension:name"))
            field->extension = read_string(in, pair, PAIR_VALUE);
        else if (span_is(key, "ARROW:extension:metadata"))
            field->extension_metadata = read_string(in, pair, PAIR_VALUE);
        link += LINK_SIZE;
    }
}

static enum status read_children(struct flatbuffer *in, uint64_t table, enum slot slot,
                                 unsigned depth, struct arena *arena, struct arrow_field *parent,
                                 struct error *error)
{
    uint64_t first;
    size_t count = read_vector(in, table, slot, &first);
    if (in->failed || depth > MAX_NESTING)
        return FAIL(error, ERR_CORRUPT, "the Arrow schema is damaged");
    if (!count)
        return OK;
    struct arrow_field *children = ARENA_ZEROED(arena, struct arrow_field, count);
    if (!children)
        return arena_error(arena, error);
    parent->children = children;
    parent->child_count = count;
    for (size_t i = 0; i < count; i++) {
        uint64_t child = follow_link(in, first + i * LINK_SIZE);
        children[i].name = read_string(in, child, FIELD_NAME);
        read_type(in, child, &children[i]);
        read_extension(in, child, &children[i]);
        TRY(read_children(in, child, FIELD_CHILDREN, depth + 1, arena, &children[i], error));
    }
    return OK;
}

enum status arrow_schema_parse(struct span message, struct arena *arena, struct arrow_field *root,
                               struct error *error)
{
    struct cursor frame = cursor_over(message);
    if (cursor_u32(&frame) == CONTINUATION_MARK)
        cursor_u32(&frame); /* the size */
    struct flatbuffer in = {.links_left = frame.left / (2 * LINK_SIZE)};
    in.bytes = cursor_rest(&frame);

    uint64_t table = follow_link(&in, 0);
    if (read_scalar(&in, table, MESSAGE_HEADER_TYPE, 1, 0) != HEADER_IS_SCHEMA)
        in.failed = true;
    *root = (struct arrow_field){.type = ARROW_STRUCT};
    return read_children(&in, read_link(&in, table, MESSAGE_HEADER), SCHEMA_FIELDS, 0, arena, root,
                         error);
}
