#include "parquet/thrift.h"

/* Parquet's own structs nest seven deep. */
#define MAX_DEPTH 32
#define LONG_LIST 15
#define UUID_BYTES 16

static void skip_container(struct cursor *in, enum thrift_type type, unsigned depth);

/* Every element takes at least a byte, which bounds loops and allocations by the input. */
static size_t checked_length(struct cursor *in, uint64_t length)
{
    if (length <= in->left)
        return length;
    cursor_fail(in);
    return 0;
}

static size_t read_list_header(struct cursor *in, enum thrift_type *element)
{
    uint8_t header = cursor_u8(in);
    *element = thrift_type_of(header);
    return checked_length(in, header >> 4 == LONG_LIST ? cursor_varint(in) : header >> 4U);
}

size_t thrift_list(struct cursor *in, enum thrift_type element)
{
    enum thrift_type found;
    size_t length = read_list_header(in, &found);
    /* fastparquet gives an empty list the element type 0. */
    if (length == 0 || found == element)
        return length;
    cursor_fail(in);
    return 0;
}

static ALWAYS_INLINE void skip_element(struct cursor *in, enum thrift_type type, unsigned depth)
{
    if (type == THRIFT_TYPE_I64)
        cursor_varint(in);
    else if (type == THRIFT_TYPE_BINARY)
        thrift_binary(in);
    else if (type == THRIFT_TYPE_TRUE || type == THRIFT_TYPE_I8)
        cursor_take(in, 1);
    else if (type == THRIFT_TYPE_DOUBLE)
        cursor_take(in, sizeof(double));
    else if (type == THRIFT_TYPE_UUID)
        cursor_take(in, UUID_BYTES);
    else
        skip_container(in, type, depth + 1);
}

static void skip_struct(struct cursor *in, unsigned depth)
{
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.type != THRIFT_TYPE_TRUE)
            skip_element(in, field.type, depth);
    }
}

static void skip_list(struct cursor *in, unsigned depth)
{
    enum thrift_type element;
    for (size_t left = read_list_header(in, &element); left && !in->failed; left--)
        skip_element(in, element, depth);
}

static void skip_map(struct cursor *in, unsigned depth)
{
    size_t left = checked_length(in, cursor_varint(in));
    uint8_t types = left ? cursor_u8(in) : 0;
    for (; left && !in->failed; left--) {
        skip_element(in, thrift_type_of(types >> 4), depth);
        skip_element(in, thrift_type_of(types), depth);
    }
}

static void skip_container(struct cursor *in, enum thrift_type type, unsigned depth)
{
    if (depth > MAX_DEPTH) {
        cursor_fail(in);
        return;
    }
    if (type == THRIFT_TYPE_STRUCT)
        skip_struct(in, depth);
    else if (type == THRIFT_TYPE_LIST || type == THRIFT_TYPE_SET)
        skip_list(in, depth);
    else if (type == THRIFT_TYPE_MAP)
        skip_map(in, depth);
    else
        cursor_fail(in);
}

void thrift_skip(struct cursor *in, const struct thrift_field *field)
{
    /* A boolean field's value is in its header. */
    if (field->type != THRIFT_TYPE_TRUE)
        skip_element(in, field->type, 0);
}

struct span thrift_struct_bytes(struct cursor *in)
{
    struct cursor start = *in;
    skip_struct(in, 0);
    return cursor_take(&start, in->failed ? 0 : start.left - in->left);
}

unsigned thrift_union_member(struct cursor *in)
{
    struct thrift_field field = {0};
    while (thrift_next(in, &field))
        thrift_skip(in, &field);
    return field.id;
}
