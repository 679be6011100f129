/* The schema in an Avro file's header. */
#pragma once

#include "base/arena.h"

enum avro_kind {
    AVRO_NULL,
    AVRO_BOOLEAN,
    AVRO_INT,
    AVRO_LONG,
    AVRO_FLOAT,
    AVRO_DOUBLE,
    AVRO_BYTES,
    AVRO_STRING,
    AVRO_FIXED,
    AVRO_ENUM,
    AVRO_RECORD,
    AVRO_ARRAY,
    AVRO_MAP,
    AVRO_UNION,
};

struct avro_member {
    struct span name; /* in a record */
    const struct avro_type *type;
};

struct avro_type {
    enum avro_kind kind;
    bool is_decimal;
    unsigned height;                   /* of the tree below it */
    uint64_t size;                     /* FIXED */
    const struct avro_member *members; /* a record's fields, a union's branches, or one item type */
    size_t member_count;
};

/* A type that contains itself is refused: Iceberg has none. */
MUST_CHECK enum status avro_schema_parse(struct span text, struct arena *arena,
                                         const struct avro_type **type, struct error *error);
