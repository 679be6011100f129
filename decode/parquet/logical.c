#include "parquet/logical.h"

#include "parquet/physical.h"
#include "parquet/thrift.h"

static void read_decimal(struct cursor *in, struct logical *logical)
{
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.key == THRIFT_INT(1))
            logical->scale = (int32_t)thrift_int(in);
        else if (field.key == THRIFT_INT(2))
            logical->precision = (int32_t)thrift_int(in);
        else
            thrift_skip(in, &field);
    }
}

static void read_time(struct cursor *in, struct logical *logical)
{
    unsigned member = 0;
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.key == THRIFT_BOOL(1))
            logical->utc = field.truth;
        else if (field.key == THRIFT_STRUCT(2))
            member = thrift_union_member(in);
        else
            thrift_skip(in, &field);
    }
    if (member - 1 <= UNIT_NANOS)
        logical->unit = (enum time_unit)(member - 1);
    else
        logical->kind = LOGICAL_OTHER;
}

static void read_integer(struct cursor *in, struct logical *logical)
{
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.key == THRIFT_BYTE(1))
            logical->precision = cursor_u8(in);
        else if (field.key == THRIFT_BOOL(2))
            logical->is_unsigned = !field.truth;
        else
            thrift_skip(in, &field);
    }
}

struct logical logical_read(struct cursor *in)
{
    struct logical logical = {0};
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        bool known = field.id <= LOGICAL_GEOGRAPHY && field.id != LOGICAL_INTERVAL &&
                     field.type == THRIFT_TYPE_STRUCT;
        logical = (struct logical){.kind = known ? (enum logical_kind)field.id : LOGICAL_OTHER};
        if (logical.kind == LOGICAL_DECIMAL)
            read_decimal(in, &logical);
        else if (logical.kind == LOGICAL_TIME || logical.kind == LOGICAL_TIMESTAMP)
            read_time(in, &logical);
        else if (logical.kind == LOGICAL_INTEGER)
            read_integer(in, &logical);
        else
            thrift_skip(in, &field);
    }
    return logical;
}

struct logical logical_from_converted(int64_t converted, int32_t precision, int32_t scale)
{
    /* In the order of ConvertedType. MAP_KEY_VALUE, the third, often stands for MAP. */
    static const struct logical meanings[] = {
        {.kind = LOGICAL_STRING},
        {.kind = LOGICAL_MAP},
        {.kind = LOGICAL_MAP},
        {.kind = LOGICAL_LIST},
        {.kind = LOGICAL_ENUM},
        {.kind = LOGICAL_DECIMAL},
        {.kind = LOGICAL_DATE},
        {.kind = LOGICAL_TIME, .unit = UNIT_MILLIS, .utc = true},
        {.kind = LOGICAL_TIME, .unit = UNIT_MICROS, .utc = true},
        {.kind = LOGICAL_TIMESTAMP, .unit = UNIT_MILLIS, .utc = true},
        {.kind = LOGICAL_TIMESTAMP, .unit = UNIT_MICROS, .utc = true},
        {.kind = LOGICAL_INTEGER, .precision = 8, .is_unsigned = true},
        {.kind = LOGICAL_INTEGER, .precision = 16, .is_unsigned = true},
        {.kind = LOGICAL_INTEGER, .precision = 32, .is_unsigned = true},
        {.kind = LOGICAL_INTEGER, .precision = 64, .is_unsigned = true},
        {.kind = LOGICAL_INTEGER, .precision = 8},
        {.kind = LOGICAL_INTEGER, .precision = 16},
        {.kind = LOGICAL_INTEGER, .precision = 32},
        {.kind = LOGICAL_INTEGER, .precision = 64},
        {.kind = LOGICAL_JSON},
        {.kind = LOGICAL_BSON},
        {.kind = LOGICAL_INTERVAL},
    };
    if ((uint64_t)converted >= COUNT_OF(meanings))
        return (struct logical){0};
    struct logical logical = meanings[converted];
    if (logical.kind == LOGICAL_DECIMAL) {
        logical.precision = precision;
        logical.scale = scale;
    }
    return logical;
}

struct logical logical_choose(struct logical logical, struct logical converted)
{
    /* There is no logical type for INTERVAL, so parquet-java gives it the one for nulls. */
    bool yields = logical.kind == LOGICAL_NONE || logical.kind == LOGICAL_OTHER ||
                  (logical.kind == LOGICAL_NULL && converted.kind == LOGICAL_INTERVAL);
    return yields && converted.kind != LOGICAL_NONE ? converted : logical;
}

static const struct rule {
    enum type_kind kind;
    unsigned physical_types;
    uint32_t length; /* the one length allowed, if not 0 */
    const char *annotation;
} rules[LOGICAL_OTHER + 1] = {
    [LOGICAL_STRING] = {TYPE_STRING, ON_BYTES, 0, NULL},
    [LOGICAL_ENUM] = {TYPE_STRING, ON_BYTES, 0, "enum"},
    [LOGICAL_JSON] = {TYPE_STRING, ON_BYTES, 0, "json"},
    [LOGICAL_DECIMAL] = {TYPE_DECIMAL, ON_INTEGERS | ON_BYTES, 0, NULL},
    [LOGICAL_DATE] = {TYPE_DATE, ON_INT32, 0, NULL},
    [LOGICAL_TIME] = {TYPE_TIME, ON_INTEGERS, 0, NULL},
    [LOGICAL_TIMESTAMP] = {TYPE_TIMESTAMP, ON_INT64, 0, NULL},
    [LOGICAL_INTERVAL] = {TYPE_INTERVAL, ON_FIXED, 12, NULL},
    [LOGICAL_INTEGER] = {TYPE_SIGNED, ON_INTEGERS, 0, NULL},
    [LOGICAL_BSON] = {TYPE_BSON, ON_BYTE_ARRAY, 0, NULL},
    [LOGICAL_UUID] = {TYPE_UUID, ON_FIXED, UUID_SIZE, NULL},
    [LOGICAL_FLOAT16] = {TYPE_FLOAT, ON_FIXED, 2, NULL},
    [LOGICAL_GEOMETRY] = {TYPE_GEOMETRY, ON_BYTE_ARRAY, 0, NULL},
    [LOGICAL_GEOGRAPHY] = {TYPE_GEOMETRY, ON_BYTE_ARRAY, 0, "geography"},
};

static struct type bare_type(enum physical_type physical, uint32_t length)
{
    static const struct type types[] = {
        [PHYSICAL_BOOLEAN] = {.kind = TYPE_BOOLEAN},
        [PHYSICAL_INT32] = {.kind = TYPE_SIGNED, .precision = 32},
        [PHYSICAL_INT64] = {.kind = TYPE_SIGNED, .precision = 64},
        [PHYSICAL_INT96] = {.kind = TYPE_TIMESTAMP, .unit = UNIT_NANOS},
        [PHYSICAL_FLOAT] = {.kind = TYPE_FLOAT},
        [PHYSICAL_DOUBLE] = {.kind = TYPE_FLOAT},
        [PHYSICAL_BYTE_ARRAY] = {.kind = TYPE_BINARY},
        [PHYSICAL_FIXED] = {.kind = TYPE_BINARY},
    };
    struct type type = types[physical];
    type.physical = physical;
    type.length = physical == PHYSICAL_FIXED ? length : 0;
    return type;
}

struct type logical_type(const struct logical *logical, enum physical_type physical,
                         uint32_t length)
{
    struct type bare = bare_type(physical, length);
    const struct rule *rule = &rules[logical->kind];
    if (logical->kind == LOGICAL_NULL)
        bare.annotation = "null";
    if (logical->kind == LOGICAL_OTHER)
        bare.annotation = "unknown logical type";
    if (!physical_in(physical, rule->physical_types) || (rule->length && rule->length != length))
        return bare;

    return (struct type){
        .kind = logical->is_unsigned ? TYPE_UNSIGNED : rule->kind,
        .physical = physical,
        .length = bare.length,
        .precision = logical->precision,
        .scale = logical->scale,
        .unit = logical->unit,
        .utc = logical->utc,
        .annotation = rule->annotation,
    };
}
