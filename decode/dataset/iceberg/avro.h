/* Reads an Avro container file a record at a time, by the schema in its own header. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "dataset/iceberg/avro_schema.h"
#include "dataset/iceberg/unpack.h"

/* A union is read as its branch. */
struct avro_value {
    const struct avro_type *type;
    int64_t number;                   /* BOOLEAN, INT, LONG, ENUM */
    struct span bytes;                /* FLOAT to FIXED; an ARRAY or MAP is left as it is encoded */
    const struct avro_value *members; /* RECORD */
};

/* The schema last seen: a table's manifests nearly all share one, and it is most of their text. */
struct avro_memo {
    struct arena arena;
    struct span text;
    const struct avro_type *type;
};

struct avro_reader {
    const struct avro_type *type;
    struct cursor header; /* its key-value pairs */
    struct span sync_marker;
    bool is_packed;
    enum packing packing;

    struct cursor file;
    struct cursor block;
    uint64_t records_left; /* in the block */
    uint64_t steps_left;
    size_t bytes_left; /* that may still be unpacked */
    struct buffer unpacked;
    struct avro_value record;
    struct arena values;
    bool lacked_memory;
};

/* `bytes` must outlive the reader, which must be released either way. `memo` starts zeroed. */
MUST_CHECK enum status avro_open(struct avro_reader *reader, struct span bytes,
                                 struct avro_memo *memo, struct error *error);
void avro_release(struct avro_reader *reader);

/* A value from the header; empty if there is none. */
struct span avro_metadata(const struct avro_reader *reader, const char *key);

/* The next record, valid until the next call; NULL at the end. */
MUST_CHECK enum status avro_next(struct avro_reader *reader, const struct avro_value **record,
                                 struct error *error);

/* A record's field, or NULL if it is absent or null, or `record` is NULL. */
const struct avro_value *avro_field(const struct avro_value *record, const char *name);

/* A field that is an int or long, or `otherwise`. */
int64_t avro_integer(const struct avro_value *record, const char *name, int64_t otherwise);

/* A field that is a string or bytes; `data` is NULL otherwise. */
struct span avro_bytes(const struct avro_value *record, const char *name);

/* Appends the items of an array of ints or longs to `out`, as int64_t. */
MUST_CHECK enum status avro_integers(const struct avro_value *array, struct buffer *out,
                                     struct error *error);
