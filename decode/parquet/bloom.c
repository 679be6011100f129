#include "parquet/bloom.h"

#include <xxhash.h>

#include "parquet/thrift.h"

#define BLOCK_WORDS 8
#define BLOCK_BYTES (BLOCK_WORDS * sizeof(uint32_t))
#define HEADER_ROOM 64
#define ONLY_MEMBER 1 /* of each of the header's unions: split blocks, XXH64, no compression */

/* Where the blocks lie, counted from the start of the header. Empty if they are of no use. */
static struct byte_range parse_header(struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    int64_t size = 0;
    bool algorithm = false;
    bool hash = false;
    bool compression = false;
    for (struct thrift_field field = {0}; thrift_next(&in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            size = thrift_int(&in);
            break;
        case THRIFT_STRUCT(2):
            algorithm = thrift_union_member(&in) == ONLY_MEMBER;
            break;
        case THRIFT_STRUCT(3):
            hash = thrift_union_member(&in) == ONLY_MEMBER;
            break;
        case THRIFT_STRUCT(4):
            compression = thrift_union_member(&in) == ONLY_MEMBER;
            break;
        default:
            thrift_skip(&in, &field);
        }
    }
    if (in.failed || !algorithm || !hash || !compression || size <= 0 || size > INT32_MAX ||
        size % (int64_t)BLOCK_BYTES)
        return (struct byte_range){0};
    return (struct byte_range){bytes.size - in.left, (uint64_t)size};
}

static bool block_lacks(const uint32_t block[BLOCK_WORDS], uint32_t key)
{
    static const uint32_t salts[BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        if (!(block[i] >> (key * salts[i] >> 27) & 1))
            return true;
    }
    return false;
}

enum status bloom_rules_out(struct source *source, const struct chunk *chunk, struct span value,
                            bool *absent, struct error *error)
{
    *absent = false;
    struct byte_range filter = chunk->bloom_filter;
    if (!filter.offset || filter.offset >= source_size(source) ||
        filter.size > source_size(source) - filter.offset)
        return OK;

    uint8_t header[HEADER_ROOM];
    size_t header_size = MIN(filter.size, sizeof header);
    TRY(source_read(source, filter.offset, header_size, header, error));
    struct byte_range blocks = parse_header((struct span){header, header_size});
    /* With too small a size in the header, the wrong block would be asked. */
    if (!blocks.size || blocks.offset + blocks.size != filter.size)
        return OK;

    uint64_t hash = XXH64(value.data, value.size, 0);
    uint64_t index = (hash >> 32) * (blocks.size / BLOCK_BYTES) >> 32;
    uint32_t block[BLOCK_WORDS];
    TRY(source_read(source, filter.offset + blocks.offset + index * BLOCK_BYTES, sizeof block,
                    block, error));
    *absent = block_lacks(block, (uint32_t)hash);
    return OK;
}
