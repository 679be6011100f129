/*
 * Thrift's compact protocol, read through a cursor. Malformed input fails the cursor.
 *
 *     for (struct thrift_field field = {0}; thrift_next(in, &field);) {
 *         switch (field.key) {
 *         case THRIFT_INT(3):
 *             null_count = thrift_int(in);
 *             break;
 *         default:
 *             thrift_skip(in, &field);
 *         }
 *     }
 *
 * A key holds a field's number and its type, so a field of an unexpected type is skipped like an
 * unknown one. Some writers have given their own meanings to numbers that were free at the time.
 */
#pragma once

#include "base/cursor.h"

enum thrift_type {
    THRIFT_TYPE_STOP,
    THRIFT_TYPE_TRUE,
    THRIFT_TYPE_FALSE,
    THRIFT_TYPE_I8,
    THRIFT_TYPE_I16,
    THRIFT_TYPE_I32,
    THRIFT_TYPE_I64,
    THRIFT_TYPE_DOUBLE,
    THRIFT_TYPE_BINARY,
    THRIFT_TYPE_LIST,
    THRIFT_TYPE_SET,
    THRIFT_TYPE_MAP,
    THRIFT_TYPE_STRUCT,
    THRIFT_TYPE_UUID,
};

#define THRIFT_KEY(id, type) ((unsigned)(id) << 4 | (type))
#define THRIFT_BOOL(id) THRIFT_KEY(id, THRIFT_TYPE_TRUE) /* the value is the field's `truth` */
#define THRIFT_BYTE(id) THRIFT_KEY(id, THRIFT_TYPE_I8)   /* read with cursor_u8() */
#define THRIFT_INT(id) THRIFT_KEY(id, THRIFT_TYPE_I64)   /* i16, i32, i64 or an enum */
#define THRIFT_BINARY(id) THRIFT_KEY(id, THRIFT_TYPE_BINARY)
#define THRIFT_LIST(id) THRIFT_KEY(id, THRIFT_TYPE_LIST)
#define THRIFT_STRUCT(id) THRIFT_KEY(id, THRIFT_TYPE_STRUCT)

/* Zeroed at the start of a struct. */
struct thrift_field {
    unsigned key;
    uint16_t id;
    enum thrift_type type; /* as in the key */
    bool truth;
};

/* Merges the types that are read alike: both booleans as TRUE, and all varints as I64. */
static inline enum thrift_type thrift_type_of(uint8_t header)
{
    static const uint8_t merged[16] = {0, 1, 1, 3, 6, 6, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (enum thrift_type)merged[header & 0xf];
}

static inline int64_t thrift_int(struct cursor *in)
{
    return cursor_zigzag(in);
}

static inline struct span thrift_binary(struct cursor *in)
{
    return cursor_take(in, cursor_varint(in));
}

/* Reads the next field's header. False at the end of the struct, and once the cursor has failed. */
static inline bool thrift_next(struct cursor *in, struct thrift_field *field)
{
    uint8_t header = cursor_u8(in);
    if ((header & 0xf) == THRIFT_TYPE_STOP)
        return false;
    unsigned step = header >> 4;
    field->id = LIKELY(step) ? (uint16_t)(field->id + step) : (uint16_t)thrift_int(in);
    field->type = thrift_type_of(header);
    field->truth = (header & 0xf) == THRIFT_TYPE_TRUE;
    field->key = THRIFT_KEY(field->id, field->type);
    return true;
}

/*
 * Reads a list's header and returns its length, which is at most the number of bytes left.
 * Elements of another type than `element` (as thrift_type_of() gives it) fail the cursor.
 */
size_t thrift_list(struct cursor *in, enum thrift_type element);

/* An element of a list of booleans. */
static inline bool thrift_list_bool(struct cursor *in)
{
    return cursor_u8(in) == THRIFT_TYPE_TRUE;
}

/* Passes over the value of a field. */
void thrift_skip(struct cursor *in, const struct thrift_field *field);

/* Passes over a struct and returns its bytes, to be parsed later. */
struct span thrift_struct_bytes(struct cursor *in);

/* Passes over a union and returns the number of its member, or 0 if it has none. */
unsigned thrift_union_member(struct cursor *in);
