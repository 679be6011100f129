#include "dataset/lake/cast.h"

#include <inttypes.h>

#include "dataset/common.h"
#include "value/conversion.h"

#define MILLIS_PER_DAY INT64_C(86400000)
#define UUID_BYTES 16

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

enum cast_method {
    IMPOSSIBLE,
    KEEP,    /* the text is the same */
    RELABEL, /* the same bytes have another meaning */
    CONVERT,
};

static bool is_bytes(enum type_kind kind)
{
    return kind == TYPE_STRING || kind == TYPE_BINARY || kind == TYPE_UUID || kind == TYPE_GEOMETRY;
}

/* Whether Parquet stores the type as an integer with no annotation. */
static bool is_plain_count(const struct type *type)
{
    return type->duration || type->kind == TYPE_PERIOD ||
           (type->kind == TYPE_INTERVAL && type->physical == PHYSICAL_INT32);
}

/* Files that were taken over from Hive or Impala often lack their logical types. */
static enum cast_method method_for_bytes(const struct type *stored, const struct type *wanted)
{
    if (!is_bytes(stored->kind))
        return IMPOSSIBLE;
    if (wanted->kind == TYPE_UUID)
        return stored->physical == PHYSICAL_FIXED && stored->length == UUID_BYTES ? RELABEL
                                                                                  : IMPOSSIBLE;
    if (wanted->kind == TYPE_GEOMETRY && stored->physical != PHYSICAL_BYTE_ARRAY)
        return IMPOSSIBLE;
    return RELABEL;
}

static enum cast_method method_for_float(const struct type *stored, const struct type *wanted)
{
    if (stored->kind == TYPE_FLOAT && stored->physical == wanted->physical)
        return KEEP;
    bool fits_double = stored->physical == PHYSICAL_FLOAT ||
                       (stored->kind == TYPE_SIGNED && stored->physical == PHYSICAL_INT32);
    return fits_double && wanted->physical == PHYSICAL_DOUBLE ? CONVERT : IMPOSSIBLE;
}

static enum cast_method method_for_decimal(const struct type *stored, const struct type *wanted)
{
    if (stored->kind == TYPE_SIGNED)
        return CONVERT;
    if (stored->kind != TYPE_DECIMAL || stored->scale > wanted->scale)
        return IMPOSSIBLE;
    return stored->scale == wanted->scale ? KEEP : CONVERT;
}

static enum cast_method method_for_temporal(const struct type *stored, const struct type *wanted)
{
    if (stored->kind == wanted->kind ||
        (stored->kind == TYPE_SIGNED && stored->physical == wanted->physical))
        return RELABEL;
    return stored->kind == TYPE_DATE && wanted->kind == TYPE_TIMESTAMP ? CONVERT : IMPOSSIBLE;
}

static enum cast_method method_for(const struct type *stored, const struct type *wanted)
{
    if (is_bytes(wanted->kind))
        return method_for_bytes(stored, wanted);
    if (is_plain_count(wanted))
        return stored->kind == TYPE_SIGNED && stored->physical == wanted->physical ? RELABEL
                                                                                   : IMPOSSIBLE;
    switch (wanted->kind) {
    case TYPE_SIGNED:
        return stored->kind == TYPE_SIGNED || stored->kind == TYPE_UNSIGNED ? KEEP : IMPOSSIBLE;
    case TYPE_FLOAT:
        return method_for_float(stored, wanted);
    case TYPE_DECIMAL:
        return method_for_decimal(stored, wanted);
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return method_for_temporal(stored, wanted);
    default:
        return stored->kind == wanted->kind ? KEEP : IMPOSSIBLE;
    }
}

/* A lake's schema overrules what a file's own metadata has made of an integer. */
static struct type as_stored(const struct type *type)
{
    return is_plain_count(type) ? (struct type){TYPE_SIGNED, .physical = type->physical} : *type;
}

bool cast_is_possible(const struct type *stored, const struct type *wanted)
{
    struct type plain = as_stored(stored);
    return method_for(&plain, wanted) != IMPOSSIBLE;
}

/* False if it has more than 128 bits. */
static bool load_unscaled(const struct type *type, const void *values, size_t index, int128 *out)
{
    if (type->physical == PHYSICAL_INT32 || type->physical == PHYSICAL_INT64) {
        *out = type_integer(type, values, index);
        return true;
    }
    struct span bytes = type_bytes(type, values, index);
    int128 value = bytes.size && bytes.data[0] > INT8_MAX ? -1 : 0;
    for (size_t i = 0; i < bytes.size; i++) {
        int128 longer = (int128)((uint128)value << 8 | bytes.data[i]);
        if (longer >> 8 != value)
            return false;
        value = longer;
    }
    *out = value;
    return true;
}

static enum status to_decimals(const struct type *from, const void *values, size_t count,
                               const struct type *to, uint64_t *out, struct error *error)
{
    int128 factor = 1;
    for (int32_t scale = MAX(from->scale, 0); scale < to->scale; scale++)
        factor *= 10;
    const int128 largest = (int128)(~(uint128)0 >> 1) / factor;
    for (size_t i = 0; i < count; i++) {
        int128 value;
        if (from->scale < 0 || !load_unscaled(from, values, i, &value) || value > largest ||
            value < -largest)
            return FAIL(error, ERR_CORRUPT, "a value does not fit decimal(%d,%d)", to->precision,
                        to->scale);
        uint128 scaled = (uint128)(value * factor);
        out[2 * i] = __builtin_bswap64((uint64_t)(scaled >> 64));
        out[2 * i + 1] = __builtin_bswap64((uint64_t)scaled);
    }
    return OK;
}

static void to_doubles(const struct type *from, const void *values, size_t count, double *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = from->kind == TYPE_FLOAT ? (double)load_float(values, i) : load_i32(values, i);
}

static enum status to_midnights(const void *days, size_t count, const struct type *to, int64_t *out,
                                struct error *error)
{
    static const int64_t per_milli[] = {
        [UNIT_MILLIS] = 1, [UNIT_MICROS] = 1000, [UNIT_NANOS] = 1000000};
    for (size_t i = 0; i < count; i++) {
        if (__builtin_mul_overflow(load_i32(days, i) * MILLIS_PER_DAY, per_milli[to->unit],
                                   &out[i]))
            return FAIL(error, ERR_CORRUPT, "day %" PRId32 " is out of range for a timestamp",
                        load_i32(days, i));
    }
    return OK;
}

static enum status convert(const struct type *from, const void *values, size_t count,
                           const struct type *to, void *out, struct error *error)
{
    if (to->kind == TYPE_DECIMAL)
        return to_decimals(from, values, count, to, out, error);
    if (to->kind == TYPE_TIMESTAMP)
        return to_midnights(values, count, to, out, error);
    to_doubles(from, values, count, out);
    return OK;
}

static enum status widen(const struct field *field, const void *values, size_t count, void *out,
                         struct error *error)
{
    return convert(&field->input->type, values, count, &field->type, out, error);
}

static const struct conversion widening = {{"widen", conversion_apply}, widen};

enum status cast_field(struct field *field, const struct type *wanted, struct arena *arena,
                       struct error *error)
{
    field->type = as_stored(&field->type);
    enum cast_method method = method_for(&field->type, wanted);
    if (is_plain_count(wanted)) {
        field->type = *wanted;
    } else if (method == RELABEL) {
        if (field->type.kind != wanted->kind) {
            field->type.kind = wanted->kind;
            field->type.unit = wanted->unit;
            field->type.annotation = wanted->annotation;
        }
        field->type.utc = wanted->utc;
        field->type.zone = NULL;
    }
    return method == CONVERT ? field_derive(field, &widening.derivation, *wanted, arena, error)
                             : OK;
}

/* An integer that stands for a date or time, or one of another width. */
static enum status resize_integer(int64_t value, const struct type *wanted, struct arena *arena,
                                  const void **constant, struct error *error)
{
    if (wanted->physical == PHYSICAL_INT32 && value != (int32_t)value)
        return FAIL(error, ERR_CORRUPT, "%" PRId64 " does not fit 32 bits", value);
    *constant = arena_copy(arena, (struct span){(const uint8_t *)&value, sizeof value}).data;
    return *constant ? OK : arena_error(arena, error);
}

enum status cast_constant(const struct type *stored, const void *value, const struct type *wanted,
                          struct arena *arena, const void **constant, struct error *error)
{
    enum cast_method method = method_for(stored, wanted);
    if (method == IMPOSSIBLE)
        return FAIL(error, ERR_CORRUPT, "the value is not of the column's type");
    if (method == CONVERT || wanted->kind == TYPE_DECIMAL) {
        void *out = arena_alloc(arena, 1, type_width(wanted));
        *constant = out;
        return out ? convert(stored, value, 1, wanted, out, error) : arena_error(arena, error);
    }
    if (wanted->physical == PHYSICAL_INT32 || wanted->physical == PHYSICAL_INT64)
        return resize_integer(type_integer(stored, value, 0), wanted, arena, constant, error);

    struct span bytes = type_bytes(stored, value, 0);
    if (wanted->physical == PHYSICAL_BYTE_ARRAY)
        *constant = constant_of_bytes(bytes, arena);
    else if (bytes.size == type_width(wanted))
        *constant = arena_copy(arena, bytes).data;
    else
        return FAIL(error, ERR_CORRUPT, "the value has %zu bytes, not %zu", bytes.size,
                    type_width(wanted));
    return *constant ? OK : arena_error(arena, error);
}
