/* A file's FileMetaData, checked, and with the habits of real writers smoothed out. */
#pragma once

#include "base/arena.h"
#include "base/source.h"
#include "parquet/correction.h"
#include "value/field.h"

/* Numbered as in parquet.thrift. A chunk may carry a number that is not listed. */
enum codec {
    CODEC_NONE,
    CODEC_SNAPPY,
    CODEC_GZIP,
    CODEC_LZO,
    CODEC_BROTLI,
    CODEC_LZ4,
    CODEC_ZSTD,
    CODEC_LZ4_RAW,
};

/* Numbered as in parquet.thrift. A page may carry a number that is not listed. */
enum encoding {
    ENCODING_PLAIN,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RLE,
    ENCODING_BIT_PACKED,
    ENCODING_DELTA_BINARY_PACKED,
    ENCODING_DELTA_LENGTH_BYTE_ARRAY,
    ENCODING_DELTA_BYTE_ARRAY,
    ENCODING_RLE_DICTIONARY,
    ENCODING_BYTE_STREAM_SPLIT,
    ENCODING_ALP,
};

struct byte_range {
    uint64_t offset;
    uint64_t size;
};

/* One column of the file. */
struct leaf {
    struct span path; /* dotted, for messages */
    struct type type;
    uint8_t max_definition;
    uint8_t max_repetition;
    uint8_t column_order; /* the field number within ColumnOrder; 0 if the file gives none */
    bool untrusted;       /* its statistics may not hold for the values that are shown */
    struct correction correction;
};

/* One column within one row group. Ranges are as declared: reading them checks them. */
struct chunk {
    struct byte_range pages; /* from the first page of any type; old writers declare too little */
    uint64_t uncompressed_size;
    uint64_t value_count; /* levels, so nulls count */
    uint32_t encodings;   /* bit n is set for Encoding n */
    enum codec codec;
    const char *unreadable;         /* static: why not, as "the column is encrypted"; or NULL */
    bool only_dictionary;           /* the footer proves that every data page uses the dictionary */
    struct span statistics;         /* a Thrift Statistics struct, or empty */
    struct byte_range column_index; /* offset 0 if absent */
    struct byte_range offset_index;
    struct byte_range bloom_filter;
};

struct row_group {
    uint64_t first_row;
    uint64_t rows;        /* may be 0 */
    struct chunk *chunks; /* one per leaf */
};

struct key_value {
    struct span key;
    struct span value; /* data is NULL if there is none */
};

/* Immutable once it is read. */
struct footer {
    struct arena arena; /* holds everything below */
    struct span bytes;
    struct span created_by;
    uint64_t rows;     /* the sum over the row groups */
    struct field root; /* a struct; lists and maps are in their modern form whatever the layout */
    struct leaf *leaves;
    size_t leaf_count;
    const struct row_group *groups;
    size_t group_count;
    const struct key_value *key_values;
    size_t key_value_count;
    const char *remark; /* on the key-value pairs that had to be ignored; or NULL */
};

/* Reads the footer of a held source into a zeroed struct, which must be released either way. */
MUST_CHECK enum status footer_read(struct footer *footer, struct source *source,
                                   struct error *error);

/* The same from the Thrift bytes alone, which it copies. */
MUST_CHECK enum status footer_parse(struct footer *footer, struct span bytes, struct error *error);

void footer_release(struct footer *footer);

/* The row group that holds `row`, which must be below footer->rows. */
size_t footer_group_of(const struct footer *footer, uint64_t row);

/* The value of the last pair with that key. Its data is NULL only if there is no such pair. */
struct span footer_value(const struct footer *footer, const char *key);

static inline bool footer_writer_is(const struct footer *footer, const char *name)
{
    return span_starts_with(footer->created_by, name);
}

#define VERSION(major, minor) ((major)*1000L + (minor))

/* The first version number in a text such as "parquet-mr version 1.8.1 (build 4aba4da)", or 0. */
long version_number(struct span text);
