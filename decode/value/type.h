/* The type of a single value: what it means, and how it lies in memory. */
#pragma once

#include "base/digest.h"
#include "value/frequency.h"
#include "value/zone.h"

#define INT96_SIZE 12
#define UUID_SIZE 16

/* Numbered as in parquet.thrift. Arrays of values are packed and may have any alignment. */
enum physical_type {
    PHYSICAL_BOOLEAN, /* a byte each, 0 or 1 */
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTE_ARRAY, /* a `struct span` each; these arrays are aligned */
    PHYSICAL_FIXED,      /* `length` bytes each */
};

/* The comments give the physical types that a kind comes with; there are no other pairs. */
enum type_kind {
    TYPE_BOOLEAN,   /* BOOLEAN */
    TYPE_SIGNED,    /* INT32, INT64 */
    TYPE_UNSIGNED,  /* INT32, INT64 */
    TYPE_FLOAT,     /* FLOAT, DOUBLE, FIXED of 2 */
    TYPE_DECIMAL,   /* INT32, INT64; big-endian in FIXED, BYTE_ARRAY */
    TYPE_DATE,      /* INT32 */
    TYPE_TIME,      /* INT32, INT64 */
    TYPE_TIMESTAMP, /* INT64, INT96 */
    TYPE_INTERVAL,  /* FIXED of 12; INT32 of months alone */
    TYPE_PERIOD,    /* INT64 */
    TYPE_UUID,      /* FIXED of 16 */
    TYPE_STRING,    /* BYTE_ARRAY, FIXED; also ENUM and JSON */
    TYPE_BINARY,    /* BYTE_ARRAY, FIXED */
    TYPE_BSON,      /* BYTE_ARRAY */
    TYPE_GEOMETRY,  /* BYTE_ARRAY of WKB; also GEOGRAPHY */
    TYPE_JSON_TEXT, /* BYTE_ARRAY: a list, map, struct or variant that we have made into JSON */
};

enum time_unit {
    UNIT_MILLIS,
    UNIT_MICROS,
    UNIT_NANOS,
};

struct type {
    enum type_kind kind;
    enum physical_type physical;
    uint32_t length;     /* FIXED */
    int32_t precision;   /* DECIMAL: digits; integers: bits */
    int32_t scale;       /* DECIMAL */
    enum time_unit unit; /* TIME, TIMESTAMP */
    bool utc;            /* TIME, TIMESTAMP */
    bool duration;       /* DECIMAL: it counts seconds, and is shown without trailing zeros */
    bool infinities;     /* DATE, TIMESTAMP: the largest integer and its negative are infinite */
    bool signed_parts;   /* INTERVAL */
    struct frequency frequency;   /* PERIOD */
    const struct time_zone *zone; /* TIMESTAMP in `utc`: the one to show it in, from zone_find() */
    const char *annotation; /* static; a name for people that `kind` hides, as "enum"; or NULL */
};

#define TYPE_OF_STRING ((struct type){.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY})
#define TYPE_OF_INT64                                                                              \
    ((struct type){.kind = TYPE_SIGNED, .physical = PHYSICAL_INT64, .precision = 64})

#define TYPE_OF_MIXED                                                                              \
    ((struct type){.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY, .annotation = "mixed"})
/* A count as text, which begins with `~` where it is not exact. */
#define TYPE_OF_ESTIMATE                                                                           \
    ((struct type){.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY, .annotation = "estimate"})

static inline bool type_is_annotated(const struct type *type, const char *annotation)
{
    return type->annotation && strcmp(type->annotation, annotation) == 0;
}

/* Whether it is text that is compared as a number where it is one. */
static inline bool type_may_be_numeral(const struct type *type)
{
    return type_is_annotated(type, "partition") || type_is_annotated(type, "mixed") ||
           type_is_annotated(type, "estimate");
}

/* The part of a value's text that may be a number. */
static inline struct span type_numeral_in(const struct type *type, struct span text)
{
    bool is_marked = text.size && text.data[0] == '~' && type_is_annotated(type, "estimate");
    return is_marked ? (struct span){text.data + 1, text.size - 1} : text;
}

/* `scale` is 0, 3, 6 or 9. */
static inline struct type type_of_duration(int32_t scale)
{
    return (struct type){TYPE_DECIMAL, PHYSICAL_INT64, .precision = 19, .scale = scale,
                         .duration = true};
}

/* The decimal places of a second that a unit has. */
static inline int32_t type_unit_digits(enum time_unit unit)
{
    return 3 * ((int32_t)unit + 1);
}

/* Bytes per element in an array of values. */
static inline size_t type_width(const struct type *type)
{
    static const uint8_t widths[] = {1, 4, 8, INT96_SIZE, 4, 8, sizeof(struct span)};
    return type->physical == PHYSICAL_FIXED ? type->length : widths[type->physical];
}

static inline bool type_is_number(const struct type *type)
{
    return type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED || type->kind == TYPE_FLOAT ||
           (type->kind == TYPE_DECIMAL && !type->duration);
}

static inline int32_t type_integer_bits(const struct type *type)
{
    return type->precision ? type->precision : 8 * (int32_t)type_width(type);
}

/* The bytes of value `index`: its contents for BYTE_ARRAY, else the value as it lies. */
static inline struct span type_bytes(const struct type *type, const void *values, size_t index)
{
    if (type->physical == PHYSICAL_BYTE_ARRAY)
        return ((const struct span *)values)[index];
    size_t width = type_width(type);
    return (struct span){(const uint8_t *)values + index * width, width};
}

/* Value `index` of an array of INT32 or INT64, as signed. */
static inline int64_t type_integer(const struct type *type, const void *values, size_t index)
{
    return type->physical == PHYSICAL_INT32 ? load_i32(values, index) : load_i64(values, index);
}

/* A big-endian two's complement integer of 1 to 8 bytes, as decimals are stored. */
static inline int64_t load_big_endian(const uint8_t *bytes, size_t size)
{
    return (int64_t)__builtin_bswap64(load_u64(bytes, 0)) >> (64 - 8 * size);
}

/* Whether the same bytes have the same meaning and the same text in both types. */
static inline bool type_reads_alike(const struct type *a, const struct type *b)
{
    return a->kind == b->kind && a->physical == b->physical && a->length == b->length &&
           a->scale == b->scale && a->unit == b->unit && a->utc == b->utc &&
           a->duration == b->duration && a->infinities == b->infinities &&
           a->signed_parts == b->signed_parts && frequency_equal(a->frequency, b->frequency) &&
           a->zone == b->zone;
}

/* Folds in all that decides the text of a value. */
static inline void type_add_to_digest(const struct type *type, struct digest *digest)
{
    const int64_t facts[] = {type->kind,
                             type->physical,
                             type->length,
                             type->precision,
                             type->scale,
                             type->unit,
                             type->utc,
                             type->duration,
                             type->infinities,
                             type->signed_parts,
                             type->frequency.unit,
                             type->frequency.end,
                             type_may_be_numeral(type)};
    digest_add(digest, facts, sizeof facts);
    if (type->zone)
        digest_add_digest(digest, zone_id(type->zone));
}
