#include "parquet/names.h"

static const char *name_at(const char *const *names, size_t count, unsigned number)
{
    return number < count && names[number] ? names[number] : "UNKNOWN";
}

const char *codec_name(enum codec codec)
{
    static const char *const names[] = {
        [CODEC_NONE] = "UNCOMPRESSED", [CODEC_SNAPPY] = "SNAPPY",   [CODEC_GZIP] = "GZIP",
        [CODEC_LZO] = "LZO",           [CODEC_BROTLI] = "BROTLI",   [CODEC_LZ4] = "LZ4",
        [CODEC_ZSTD] = "ZSTD",         [CODEC_LZ4_RAW] = "LZ4_RAW",
    };
    return name_at(names, COUNT_OF(names), codec);
}

const char *encoding_name(enum encoding encoding)
{
    static const char *const names[] = {
        [ENCODING_PLAIN] = "PLAIN",
        [ENCODING_PLAIN_DICTIONARY] = "PLAIN_DICTIONARY",
        [ENCODING_RLE] = "RLE",
        [ENCODING_BIT_PACKED] = "BIT_PACKED",
        [ENCODING_DELTA_BINARY_PACKED] = "DELTA_BINARY_PACKED",
        [ENCODING_DELTA_LENGTH_BYTE_ARRAY] = "DELTA_LENGTH_BYTE_ARRAY",
        [ENCODING_DELTA_BYTE_ARRAY] = "DELTA_BYTE_ARRAY",
        [ENCODING_RLE_DICTIONARY] = "RLE_DICTIONARY",
        [ENCODING_BYTE_STREAM_SPLIT] = "BYTE_STREAM_SPLIT",
        [ENCODING_ALP] = "ALP",
    };
    return name_at(names, COUNT_OF(names), encoding);
}

const char *physical_type_name(enum physical_type physical)
{
    static const char *const names[] = {
        [PHYSICAL_BOOLEAN] = "BOOLEAN",       [PHYSICAL_INT32] = "INT32",
        [PHYSICAL_INT64] = "INT64",           [PHYSICAL_INT96] = "INT96",
        [PHYSICAL_FLOAT] = "FLOAT",           [PHYSICAL_DOUBLE] = "DOUBLE",
        [PHYSICAL_BYTE_ARRAY] = "BYTE_ARRAY", [PHYSICAL_FIXED] = "FIXED_LEN_BYTE_ARRAY",
    };
    return name_at(names, COUNT_OF(names), physical);
}
