#include "parquet/row_group.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "parquet/page.h"
#include "parquet/thrift.h"

#define BIT(encoding) (1U << (encoding))
#define DICTIONARY_ENCODINGS (BIT(ENCODING_PLAIN_DICTIONARY) | BIT(ENCODING_RLE_DICTIONARY))
#define LEVEL_ENCODINGS (BIT(ENCODING_RLE) | BIT(ENCODING_BIT_PACKED))
#define LAST_ENCODING_BIT 31

static uint32_t read_encoding_bit(struct cursor *in)
{
    uint64_t encoding = (uint64_t)thrift_int(in);
    return BIT(MIN(encoding, LAST_ENCODING_BIT));
}

static uint32_t read_encodings(struct cursor *in)
{
    uint32_t encodings = 0;
    for (size_t left = thrift_list(in, THRIFT_TYPE_I64); left; left--)
        encodings |= read_encoding_bit(in);
    return encodings;
}

/* Reads a list<PageEncodingStats>, and returns the encodings of the data pages. */
static uint32_t read_data_encodings(struct cursor *in)
{
    uint32_t encodings = 0;
    for (size_t left = thrift_list(in, THRIFT_TYPE_STRUCT); left; left--) {
        int64_t kind = PAGE_DATA;
        uint32_t encoding = BIT(ENCODING_PLAIN);
        for (struct thrift_field field = {0}; thrift_next(in, &field);) {
            if (field.key == THRIFT_INT(1))
                kind = thrift_int(in);
            else if (field.key == THRIFT_INT(2))
                encoding = read_encoding_bit(in);
            else
                thrift_skip(in, &field);
        }
        if (kind != PAGE_DICTIONARY)
            encodings |= encoding;
    }
    return encodings;
}

/* For what only saves work: a negative number counts as absent. */
static uint64_t read_hint(struct cursor *in)
{
    int64_t number = thrift_int(in);
    return number < 0 ? 0 : (uint64_t)number;
}

/* What ColumnMetaData says that is not kept as it is. */
struct declared {
    int64_t physical;
    int64_t value_count;
    int64_t size;
    int64_t data_offset;
    uint64_t dictionary_offset;
    uint32_t data_encodings;
};

static void settle_chunk(const struct declared *declared, const struct leaf *leaf,
                         struct chunk *chunk)
{
    uint32_t encodings =
        declared->data_encodings ? declared->data_encodings : chunk->encodings & ~LEVEL_ENCODINGS;
    chunk->only_dictionary = encodings && !(encodings & ~DICTIONARY_ENCODINGS);

    if (declared->value_count < 0 || declared->size < 0 || declared->data_offset < 0) {
        chunk->unreadable = "the footer gives the column no valid offset, size or value count";
        return;
    }
    if (declared->physical != leaf->type.physical) {
        chunk->unreadable = "the row group gives the column another physical type than the schema";
        return;
    }
    /* Writers put 0 for either offset when there is no such page. */
    uint64_t offset = (uint64_t)declared->data_offset;
    if (declared->dictionary_offset && (declared->dictionary_offset < offset || offset == 0))
        offset = declared->dictionary_offset;
    chunk->pages = (struct byte_range){offset, (uint64_t)declared->size};
    chunk->value_count = (uint64_t)declared->value_count;
    chunk->unreadable = NULL;
}

static void read_column_metadata(struct cursor *in, const struct leaf *leaf, struct chunk *chunk)
{
    struct declared declared = {
        .physical = leaf->type.physical, .value_count = -1, .size = -1, .data_offset = -1};
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            declared.physical = thrift_int(in);
            break;
        case THRIFT_LIST(2):
            chunk->encodings = read_encodings(in);
            break;
        case THRIFT_INT(4):
            chunk->codec = (enum codec)thrift_int(in);
            break;
        case THRIFT_INT(5):
            declared.value_count = thrift_int(in);
            break;
        case THRIFT_INT(6):
            chunk->uncompressed_size = read_hint(in);
            break;
        case THRIFT_INT(7):
            declared.size = thrift_int(in);
            break;
        case THRIFT_INT(9):
            declared.data_offset = thrift_int(in);
            break;
        case THRIFT_INT(11):
            declared.dictionary_offset = read_hint(in);
            break;
        case THRIFT_STRUCT(12):
            chunk->statistics = thrift_struct_bytes(in);
            break;
        case THRIFT_LIST(13):
            declared.data_encodings = read_data_encodings(in);
            break;
        case THRIFT_INT(14):
            chunk->bloom_filter.offset = read_hint(in);
            break;
        case THRIFT_INT(15):
            chunk->bloom_filter.size = read_hint(in);
            break;
        default:
            thrift_skip(in, &field);
        }
    }
    settle_chunk(&declared, leaf, chunk);
}

static void read_chunk(struct cursor *in, const struct leaf *leaf, uint64_t data_end,
                       struct chunk *chunk)
{
    *chunk = (struct chunk){.unreadable = "the footer does not say where the column is"};
    bool names_file = false;
    bool encrypted = false;
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_BINARY(1):
            names_file = thrift_binary(in).size > 0;
            break;
        case THRIFT_STRUCT(3):
            read_column_metadata(in, leaf, chunk);
            break;
        case THRIFT_INT(4):
            chunk->offset_index.offset = read_hint(in);
            break;
        case THRIFT_INT(5):
            chunk->offset_index.size = read_hint(in);
            break;
        case THRIFT_INT(6):
            chunk->column_index.offset = read_hint(in);
            break;
        case THRIFT_INT(7):
            chunk->column_index.size = read_hint(in);
            break;
        default:
            encrypted |= field.key == THRIFT_STRUCT(8);
            thrift_skip(in, &field);
        }
    }
    /* A file with pages of its own may carry its own name; a summary file has no pages. */
    if (names_file && chunk->pages.offset >= data_end)
        chunk->unreadable = "the column's data is in another file";
    if (encrypted)
        chunk->unreadable = "the column is encrypted, which is not supported";
}

static enum status read_chunks(struct cursor *in, uint64_t data_end, const struct footer *footer,
                               struct chunk *chunks, struct error *error)
{
    size_t count = thrift_list(in, THRIFT_TYPE_STRUCT);
    if (count != footer->leaf_count && !in->failed)
        return FAIL(error, ERR_CORRUPT, "it has %zu columns, but the schema has %zu", count,
                    footer->leaf_count);
    for (size_t i = 0; i < count; i++)
        read_chunk(in, &footer->leaves[i], data_end, &chunks[i]);
    return OK;
}

static enum status read_group(struct cursor *in, uint64_t data_end, struct footer *footer,
                              struct row_group *group, struct chunk *chunks, struct error *error)
{
    *group = (struct row_group){.first_row = footer->rows};
    int64_t rows = -1;
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.key == THRIFT_LIST(1)) {
            TRY(read_chunks(in, data_end, footer, chunks, error));
            group->chunks = chunks;
        } else if (field.key == THRIFT_INT(3)) {
            rows = thrift_int(in);
        } else {
            thrift_skip(in, &field);
        }
    }
    if (in->failed)
        return OK;
    if (!group->chunks || rows < 0)
        return FAIL(error, ERR_CORRUPT, "the footer gives it no columns or no valid row count");
    if ((uint64_t)rows > MAX_ROWS - footer->rows)
        return FAIL(error, ERR_LIMIT,
                    "its %" PRId64 " rows take the file over the limit of %" PRIu64, rows,
                    MAX_ROWS);
    group->rows = (uint64_t)rows;
    footer->rows += group->rows;
    return OK;
}

enum status row_groups_read(struct cursor *in, uint64_t data_end, struct footer *footer,
                            struct error *error)
{
    size_t count = thrift_list(in, THRIFT_TYPE_STRUCT);
    size_t columns = footer->leaf_count;
    if (count * columns > in->left)
        return FAIL(
            error, ERR_CORRUPT,
            "the footer is damaged: %zu bytes cannot describe %zu row groups of %zu columns",
            in->left, count, columns);
    struct row_group *groups = ARENA_ARRAY(&footer->arena, struct row_group, count);
    struct chunk *chunks =
        groups ? ARENA_ARRAY(&footer->arena, struct chunk, count * columns) : NULL;
    if (!chunks)
        return arena_error(&footer->arena, error);
    for (size_t i = 0; i < count && !in->failed; i++) {
        if (read_group(in, data_end, footer, &groups[i], &chunks[i * columns], error) != OK)
            return error_prefix(error, "row group %zu", i);
    }
    footer->groups = groups;
    footer->group_count = count;
    return OK;
}
