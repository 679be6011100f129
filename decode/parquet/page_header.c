#include <inttypes.h>

#include "base/bounds.h"
#include "parquet/page.h"
#include "parquet/thrift.h"

/* Stands for a count that is absent, negative or too large for Thrift's i32. */
#define NO_COUNT UINT32_MAX

static uint32_t read_count(struct cursor *in)
{
    int64_t count = thrift_int(in);
    return count >= 0 && count <= INT32_MAX ? (uint32_t)count : NO_COUNT;
}

/* DictionaryPageHeader shares the first two fields of DataPageHeader, and its third is a bool. */
static void read_v1(struct cursor *in, struct page_header *header)
{
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            header->level_count = read_count(in);
            break;
        case THRIFT_INT(2):
            header->encoding = (enum encoding)thrift_int(in);
            break;
        case THRIFT_INT(3):
            header->definition_encoding = (enum encoding)thrift_int(in);
            break;
        case THRIFT_INT(4):
            header->repetition_encoding = (enum encoding)thrift_int(in);
            break;
        default:
            thrift_skip(in, &field);
        }
    }
}

static void read_v2(struct cursor *in, struct page_header *header)
{
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            header->level_count = read_count(in);
            break;
        case THRIFT_INT(2):
            header->nulls = read_count(in);
            break;
        case THRIFT_INT(3):
            header->rows = read_count(in);
            break;
        case THRIFT_INT(4):
            header->encoding = (enum encoding)thrift_int(in);
            break;
        case THRIFT_INT(5):
            header->definition_size = read_count(in);
            break;
        case THRIFT_INT(6):
            header->repetition_size = read_count(in);
            break;
        case THRIFT_BOOL(7):
            header->compressed = field.truth;
            break;
        default:
            thrift_skip(in, &field);
        }
    }
}

/* Some writers fill in the structs of several kinds, so each is read into a header of its own. */
static struct page_header read_header(struct cursor *in)
{
    const struct page_header blank = {.level_count = NO_COUNT, .compressed = true};
    struct page_header kinds[] = {blank, {.level_count = 0}, blank, blank};
    uint32_t kind = NO_COUNT;
    uint32_t stored_size = NO_COUNT;
    uint32_t uncompressed_size = NO_COUNT;
    uint32_t crc = 0;
    bool has_crc = false;

    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            kind = read_count(in);
            break;
        case THRIFT_INT(2):
            uncompressed_size = read_count(in);
            break;
        case THRIFT_INT(3):
            stored_size = read_count(in);
            break;
        case THRIFT_INT(4):
            crc = (uint32_t)thrift_int(in);
            has_crc = true;
            break;
        case THRIFT_STRUCT(5):
            read_v1(in, &kinds[PAGE_DATA]);
            break;
        case THRIFT_STRUCT(7):
            read_v1(in, &kinds[PAGE_DICTIONARY]);
            break;
        case THRIFT_STRUCT(8):
            read_v2(in, &kinds[PAGE_DATA_V2]);
            break;
        default:
            thrift_skip(in, &field);
        }
    }
    struct page_header header = kinds[kind < COUNT_OF(kinds) ? kind : PAGE_INDEX];
    header.kind = (enum page_kind)kind;
    header.stored_size = stored_size;
    header.uncompressed_size = uncompressed_size;
    header.crc = crc;
    header.has_crc = has_crc;
    return header;
}

static enum status check_header(const struct page_header *header, struct error *error)
{
    if ((uint32_t)header->kind == NO_COUNT || header->stored_size == NO_COUNT ||
        header->uncompressed_size == NO_COUNT)
        return FAIL(error, ERR_CORRUPT, "the page header has no valid type or size");
    if (header->level_count == NO_COUNT || header->rows == NO_COUNT)
        return FAIL(error, ERR_CORRUPT, "the page header has no valid number of values");

    uint32_t size = MAX(header->stored_size, header->uncompressed_size);
    if (size > MAX_PAGE_BYTES)
        return FAIL(error, ERR_LIMIT, "a page of %" PRIu32 " bytes is over the limit of %zu MiB",
                    size, MAX_PAGE_BYTES / MIB);
    uint64_t levels_size = (uint64_t)header->definition_size + header->repetition_size;
    if (levels_size > header->stored_size)
        return FAIL(error, ERR_CORRUPT,
                    "%" PRIu64 " bytes of levels do not fit in a page of %" PRIu32 " bytes",
                    levels_size, header->stored_size);
    return OK;
}

enum status page_header_parse(struct span bytes, struct page_header *header, bool *truncated,
                              struct error *error)
{
    struct cursor in = cursor_over(bytes);
    struct page_header parsed = read_header(&in);
    *truncated = in.failed;
    if (in.failed)
        return FAIL(error, ERR_CORRUPT, "the page header is damaged or cut short");
    TRY(check_header(&parsed, error));
    parsed.header_size = (uint32_t)(bytes.size - in.left);
    *header = parsed;
    return OK;
}
