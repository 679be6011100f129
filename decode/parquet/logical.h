/* What a schema element's annotation says, and the type that this makes of a column. */
#pragma once

#include "base/cursor.h"
#include "value/type.h"

/* Numbered as the members of the LogicalType union. */
enum logical_kind {
    LOGICAL_NONE,
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTERVAL, /* reserved there; only the converted type exists */
    LOGICAL_INTEGER,
    LOGICAL_NULL,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16,
    LOGICAL_VARIANT,
    LOGICAL_GEOMETRY,
    LOGICAL_GEOGRAPHY,
    LOGICAL_OTHER, /* any that is not known */
};

struct logical {
    enum logical_kind kind;
    int32_t precision; /* DECIMAL: digits; INTEGER: bits */
    int32_t scale;
    enum time_unit unit;
    bool utc;
    bool is_unsigned;
};

struct logical logical_read(struct cursor *in);

/* The meaning of a ConvertedType, with the element's own precision and scale for a decimal. */
struct logical logical_from_converted(int64_t converted, int32_t precision, int32_t scale);

/* Which of an element's two annotations counts. */
struct logical logical_choose(struct logical logical, struct logical converted);

/* An annotation that does not go with the physical type is ignored. */
struct type logical_type(const struct logical *logical, enum physical_type physical,
                         uint32_t length);
