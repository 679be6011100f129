#include "value/variant_encoding.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/cursor.h"
#include "value/json.h"

#define METADATA_VERSION 1
#define DECIMAL16_SIZE 16

/* The low two bits of a value's first byte. */
enum basic_type {
    BASIC_PRIMITIVE,
    BASIC_SHORT_STRING,
    BASIC_OBJECT,
    BASIC_ARRAY,
};

/* The other six, for BASIC_PRIMITIVE. */
enum primitive {
    NULL_VALUE,
    TRUE_VALUE,
    FALSE_VALUE,
    INT8,
    INT16,
    INT32,
    INT64,
    DOUBLE,
    DECIMAL4,
    DECIMAL8,
    DECIMAL16,
    DATE,
    INSTANT_MICROS,
    LOCAL_MICROS,
    FLOAT,
    BINARY,
    STRING,
    TIME_MICROS,
    INSTANT_NANOS,
    LOCAL_NANOS,
    UUID,
};

/* Narrower integers are widened to share INT64's lane. */
static const struct type primitive_types[VARIANT_PRIMITIVES] = {
    [INT64] = {TYPE_SIGNED, PHYSICAL_INT64, .precision = 64},
    [DOUBLE] = {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
    [DATE] = {.kind = TYPE_DATE, .physical = PHYSICAL_INT32},
    [INSTANT_MICROS] = {TYPE_TIMESTAMP, PHYSICAL_INT64, .unit = UNIT_MICROS, .utc = true},
    [LOCAL_MICROS] = {TYPE_TIMESTAMP, PHYSICAL_INT64, .unit = UNIT_MICROS},
    [FLOAT] = {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT},
    [BINARY] = {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY},
    [STRING] = {.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY},
    [TIME_MICROS] = {TYPE_TIME, PHYSICAL_INT64, .unit = UNIT_MICROS},
    [INSTANT_NANOS] = {TYPE_TIMESTAMP, PHYSICAL_INT64, .unit = UNIT_NANOS, .utc = true},
    [LOCAL_NANOS] = {TYPE_TIMESTAMP, PHYSICAL_INT64, .unit = UNIT_NANOS},
    [UUID] = {TYPE_UUID, PHYSICAL_FIXED, .length = UUID_SIZE},
};

void variant_writer_init(struct variant_writer *writer, const struct scalar_options *options,
                         bool infinities, struct arena *arena)
{
    *writer = (struct variant_writer){
        .template = {.render = json_write_scalars, .options = options}, .arena = arena};
    for (size_t i = 0; i < VARIANT_PRIMITIVES; i++) {
        struct type *type = &writer->primitives[i].type;
        *type = primitive_types[i];
        type->infinities = infinities && (type->kind == TYPE_DATE || type->kind == TYPE_TIMESTAMP);
    }
    for (int32_t scale = 0; scale <= VARIANT_MAX_SCALE; scale++) {
        struct type type = {TYPE_DECIMAL, PHYSICAL_INT64, .precision = VARIANT_MAX_SCALE,
                            .scale = scale};
        writer->narrow_decimals[scale].type = type;
        type.physical = PHYSICAL_FIXED;
        type.length = DECIMAL16_SIZE;
        writer->wide_decimals[scale].type = type;
    }
}

static inline struct variant_numbers take_numbers(struct cursor *input, size_t count,
                                                  unsigned width)
{
    return (struct variant_numbers){cursor_take(input, count * width).data, width};
}

/* Reads four bytes whatever the width, which the slack allows. */
static inline size_t number_at(struct variant_numbers numbers, size_t index)
{
    uint32_t word = load_u32(numbers.data + index * numbers.width, 0);
    return word & (((uint64_t)1 << 8 * numbers.width) - 1);
}

static inline size_t take_number(struct cursor *input, unsigned width)
{
    struct variant_numbers one = take_numbers(input, 1, width);
    return input->failed ? 0 : number_at(one, 0);
}

enum status variant_begin(struct variant_writer *writer, struct span metadata, struct span value,
                          struct error *error)
{
    struct cursor input = cursor_over(metadata);
    uint8_t header = cursor_u8(&input);
    unsigned version = header & 0xf;
    unsigned width = (header >> 6) + 1U;
    if (!input.failed && version != METADATA_VERSION)
        return FAIL(error, ERR_UNSUPPORTED, "a variant has version %u, expected %d", version,
                    METADATA_VERSION);
    writer->key_count = take_number(&input, width);
    /* An empty dictionary may lack its one offset, as in the specification's own examples. */
    if (writer->key_count)
        writer->key_offsets = take_numbers(&input, writer->key_count + 1, width);
    if (input.failed)
        return FAIL(error, ERR_CORRUPT, "a variant's metadata ends early");
    writer->keys = cursor_rest(&input);
    writer->unread += value.size;
    return OK;
}

/*
 * Accounts for what `input` has taken from `bytes`. Offsets could name the same bytes many times
 * at every level, so that a small value has endless text; in a sound one, each byte is read once.
 */
static inline enum status consume(struct variant_writer *writer, struct span bytes,
                                  const struct cursor *input, struct error *error)
{
    size_t taken = bytes.size - input->left;
    if (UNLIKELY(input->failed))
        return FAIL(error, ERR_CORRUPT, "a variant's value ends early");
    if (UNLIKELY(taken > writer->unread))
        return FAIL(error, ERR_CORRUPT, "a variant's values overlap");
    writer->unread -= taken;
    return OK;
}

static inline enum status write_decimal(struct variant_writer *writer, enum primitive primitive,
                                        struct cursor *input, struct error *error)
{
    uint8_t scale = cursor_u8(input);
    if (scale > VARIANT_MAX_SCALE)
        return FAIL(error, ERR_CORRUPT, "a variant's decimal has scale %u, expected at most %d",
                    scale, VARIANT_MAX_SCALE);
    if (primitive == DECIMAL16) {
        uint64_t big_endian[2];
        big_endian[1] = __builtin_bswap64(cursor_u64(input));
        big_endian[0] = __builtin_bswap64(cursor_u64(input));
        template_scalar(&writer->template, &writer->wide_decimals[scale], big_endian,
                        DECIMAL16_SIZE);
    } else {
        int64_t unscaled =
            primitive == DECIMAL4 ? (int32_t)cursor_u32(input) : (int64_t)cursor_u64(input);
        template_int64(&writer->template, &writer->narrow_decimals[scale], unscaled);
    }
    return OK;
}

static inline enum status write_primitive(struct variant_writer *writer, unsigned primitive,
                                          struct cursor *input, struct error *error)
{
    if (primitive >= VARIANT_PRIMITIVES)
        return FAIL(error, ERR_UNSUPPORTED, "a variant holds the unknown type %u", primitive);
    struct template *template = &writer->template;
    struct template_lane *lane = &writer->primitives[primitive];
    struct template_lane *integers = &writer->primitives[INT64];
    switch (primitive) {
    case NULL_VALUE:
        template_text(template, "null");
        break;
    case TRUE_VALUE:
        template_text(template, "true");
        break;
    case FALSE_VALUE:
        template_text(template, "false");
        break;
    case INT8:
        template_int64(template, integers, (int8_t)cursor_u8(input));
        break;
    case INT16:
        template_int64(template, integers, (int16_t)cursor_uint(input, sizeof(int16_t)));
        break;
    case INT32:
        template_int64(template, integers, (int32_t)cursor_u32(input));
        break;
    case DECIMAL4:
    case DECIMAL8:
    case DECIMAL16:
        return write_decimal(writer, primitive, input, error);
    case BINARY:
    case STRING:
        template_bytes(template, lane, cursor_take(input, cursor_u32(input)));
        break;
    case DATE:
    case FLOAT:
        template_scalar(template, lane, &(uint32_t){cursor_u32(input)}, sizeof(uint32_t));
        break;
    case UUID: {
        uint64_t halves[2];
        halves[0] = cursor_u64(input);
        halves[1] = cursor_u64(input);
        template_scalar(template, lane, halves, sizeof halves);
        break;
    }
    default:
        template_int64(template, lane, (int64_t)cursor_u64(input));
    }
    return OK;
}

struct object_member {
    struct span key;
    uint32_t key_id;
    uint32_t offset;
};

static int compare_members(const void *a, const void *b)
{
    const struct object_member *first = a;
    const struct object_member *second = b;
    int order = span_compare(first->key, second->key);
    return order ? order : (first->offset > second->offset) - (first->offset < second->offset);
}

static enum status sort_members(struct variant_writer *writer, struct variant_container *object,
                                struct error *error)
{
    size_t count = object->count;
    struct object_member *members = ARENA_ARRAY(writer->arena, struct object_member, count);
    uint32_t *numbers = ARENA_ARRAY(writer->arena, uint32_t, 2 * count);
    if (!members || !numbers)
        return arena_error(writer->arena, error);
    for (size_t i = 0; i < count; i++) {
        TRY(variant_key(writer, object, i, &members[i].key, error));
        members[i].key_id = (uint32_t)number_at(object->key_ids, i);
        members[i].offset = (uint32_t)number_at(object->offsets, i);
    }
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = members[i].key_id;
        numbers[count + i] = members[i].offset;
    }
    object->key_ids = (struct variant_numbers){(const uint8_t *)numbers, sizeof *numbers};
    object->offsets = (struct variant_numbers){(const uint8_t *)(numbers + count), sizeof *numbers};
    return OK;
}

/* The format demands the order of name, but DuckDB keeps the order of writing. */
static enum status order_members(struct variant_writer *writer, struct variant_container *object,
                                 struct error *error)
{
    struct span previous = {0};
    size_t key_bytes = 0;
    bool in_order = true;
    for (size_t i = 0; i < object->count; i++) {
        struct span key;
        TRY(variant_key(writer, object, i, &key, error));
        /* One long key may serve any number of members, so comparing needs a bound. */
        key_bytes += key.size;
        if (key_bytes > writer->template.room)
            return FAIL(error, ERR_LIMIT, "a variant's keys need more than %zu MiB",
                        writer->template.room / MIB);
        in_order = in_order && span_compare(previous, key) <= 0;
        previous = key;
    }
    return in_order ? OK : sort_members(writer, object, error);
}

static inline enum status open_container(struct variant_writer *writer, struct span bytes,
                                         struct variant_container *container, struct error *error)
{
    struct cursor input = cursor_over(bytes);
    uint8_t header = cursor_u8(&input);
    bool is_object = (header & 3) == BASIC_OBJECT;
    unsigned offset_width = (header >> 2 & 3) + 1U;
    unsigned id_width = is_object ? (header >> 4 & 3) + 1U : 0;
    bool is_large = header >> (is_object ? 6 : 4) & 1;

    container->count = is_large ? cursor_u32(&input) : cursor_u8(&input);
    container->key_ids = take_numbers(&input, container->count, id_width);
    /* As with the dictionary, the specification shows an empty one without its offset. */
    container->offsets = take_numbers(&input, container->count + !!container->count, offset_width);
    TRY(consume(writer, bytes, &input, error));
    container->values = cursor_rest(&input);
    return is_object ? order_members(writer, container, error) : OK;
}

enum status variant_open_object(struct variant_writer *writer, struct span bytes,
                                struct variant_container *object, struct error *error)
{
    if (!bytes.size || (bytes.data[0] & 3) != BASIC_OBJECT)
        return FAIL(error, ERR_CORRUPT, "a variant has shredded fields but is not an object");
    return open_container(writer, bytes, object, error);
}

enum status variant_key(const struct variant_writer *writer, const struct variant_container *object,
                        size_t index, struct span *key, struct error *error)
{
    size_t id = number_at(object->key_ids, index);
    if (id >= writer->key_count)
        return FAIL(error, ERR_CORRUPT, "a variant uses key %zu, but its metadata has %zu", id,
                    writer->key_count);
    size_t start = number_at(writer->key_offsets, id);
    size_t end = number_at(writer->key_offsets, id + 1);
    if (start > end || end > writer->keys.size)
        return FAIL(error, ERR_CORRUPT, "a variant's key %zu lies outside its metadata", id);
    *key = (struct span){writer->keys.data + start, end - start};
    return OK;
}

static inline enum status write_element(struct variant_writer *writer,
                                        const struct variant_container *container, size_t index,
                                        unsigned depth, struct error *error)
{
    struct cursor input = cursor_over(container->values);
    cursor_take(&input, number_at(container->offsets, index));
    TRY(variant_write_encoded(writer, cursor_rest(&input), depth + 1, error));
    return template_check(&writer->template, error);
}

enum status variant_write_member(struct variant_writer *writer,
                                 const struct variant_container *object, size_t index,
                                 struct span key, unsigned depth, struct error *error)
{
    template_string(&writer->template, &writer->primitives[STRING], key);
    template_text(&writer->template, ":");
    return write_element(writer, object, index, depth, error);
}

static enum status write_container(struct variant_writer *writer, struct span bytes, bool is_object,
                                   unsigned depth, struct error *error)
{
    if (depth > MAX_NESTING)
        return FAIL(error, ERR_LIMIT, "a variant is nested more than %d deep", MAX_NESTING);
    struct variant_container container;
    TRY(open_container(writer, bytes, &container, error));
    buffer_append_byte(&writer->template.text, is_object ? '{' : '[');
    for (size_t i = 0; i < container.count; i++) {
        if (i)
            template_text(&writer->template, ",");
        if (is_object) {
            struct span key;
            TRY(variant_key(writer, &container, i, &key, error));
            TRY(variant_write_member(writer, &container, i, key, depth, error));
        } else {
            TRY(write_element(writer, &container, i, depth, error));
        }
    }
    buffer_append_byte(&writer->template.text, is_object ? '}' : ']');
    return OK;
}

enum status variant_write_encoded(struct variant_writer *writer, struct span bytes, unsigned depth,
                                  struct error *error)
{
    struct cursor input = cursor_over(bytes);
    uint8_t header = cursor_u8(&input);
    enum basic_type basic = header & 3;
    if (basic == BASIC_OBJECT || basic == BASIC_ARRAY)
        return write_container(writer, bytes, basic == BASIC_OBJECT, depth, error);
    if (basic == BASIC_SHORT_STRING)
        template_string(&writer->template, &writer->primitives[STRING],
                        cursor_take(&input, header >> 2));
    else
        TRY(write_primitive(writer, header >> 2, &input, error));
    return consume(writer, bytes, &input, error);
}
