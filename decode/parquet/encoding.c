/* The choice of a decoder, and the encodings that need only a few lines each. */
#include "parquet/encoding.h"

#include <inttypes.h>

#include "parquet/kernels.h"
#include "parquet/names.h"
#include "parquet/page_memory.h"
#include "parquet/physical.h"

#define LENGTH_BYTES 4
#define WIDEST_INDEX 32

/* Padding may follow the values: fastparquet adds 8 bytes. */
static enum status check_room(const struct cursor *in, const struct page *page, uint64_t size,
                              struct error *error)
{
    if (size <= in->left)
        return OK;
    return FAIL(error, ERR_CORRUPT,
                "%" PRIu32 " values need %" PRIu64 " bytes, but the page has %zu",
                page->value_count, size, in->left);
}

static enum status decode_plain_fixed(struct cursor *in, const struct type *type, struct page *page,
                                      struct error *error)
{
    if (!type_width(type) && in->left)
        return FAIL(error, ERR_CORRUPT, "the fixed length is 0, but the page has %zu bytes",
                    in->left);
    page->values = in->at;
    return check_room(in, page, page->value_count * type_width(type), error);
}

static enum status decode_plain_booleans(struct cursor *in, const struct type *type,
                                         struct page *page, struct error *error)
{
    TRY(check_room(in, page, (page->value_count + 7) / 8, error));
    uint8_t *values = page_alloc(page, page->value_count, type_width(type), error);
    if (!values)
        return error_status(error);
    KERNEL(value_kernels)->unpack_booleans(in->at, page->value_count, values);
    page->values = values;
    return OK;
}

static enum status decode_plain_byte_arrays(struct cursor *in, const struct type *type,
                                            struct page *page, struct error *error)
{
    (void)type;
    const size_t count = page->value_count;
    TRY(check_room(in, page, count * LENGTH_BYTES, error));
    uint32_t *offsets = page_alloc(page, count + 1, sizeof *offsets, error);
    if (!offsets)
        return error_status(error);

    /* Each length is found from the last, so this loop holds nothing but that chain. */
    const struct span bytes = cursor_rest(in);
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        offsets[i] = (uint32_t)end + LENGTH_BYTES;
        end += LENGTH_BYTES + (uint64_t)load_u32(bytes.data + end, 0);
        if (UNLIKELY(end > bytes.size))
            return FAIL(error, ERR_CORRUPT,
                        "value %zu of %zu ends at byte %" PRIu64 ", but the page has %zu", i + 1,
                        count, end, bytes.size);
    }
    offsets[count] = (uint32_t)end + LENGTH_BYTES;
    page->values = bytes.data;
    page->offsets = offsets;
    page->gap = LENGTH_BYTES;
    return OK;
}

static enum status decode_indices(struct cursor *in, const struct type *type, struct page *page,
                                  struct error *error)
{
    (void)type;
    unsigned width = cursor_u8(in);
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "the page has no dictionary indices");
    if (width > WIDEST_INDEX)
        return FAIL(error, ERR_CORRUPT, "dictionary indices are %u bits wide; the most is %d",
                    width, WIDEST_INDEX);
    page->uses_dictionary = true;
    page->indices = (struct rle_runs){cursor_rest(in), width};
    return OK;
}

static enum status decode_rle_booleans(struct cursor *in, const struct type *type,
                                       struct page *page, struct error *error)
{
    const struct rle_runs runs = {cursor_take(in, cursor_u32(in)), 1};
    struct rle_tally tally = {0};
    if (!rle_tally(&runs, &(struct rle_position){0}, page->value_count, &tally) ||
        tally.highest > 1)
        return FAIL(error, ERR_CORRUPT, "the RLE runs do not hold %" PRIu32 " booleans",
                    page->value_count);

    uint8_t *values = page_alloc(page, page->value_count, type_width(type), error);
    if (!values)
        return error_status(error);
    KERNEL(rle_kernels)->read_u8(&runs, &(struct rle_position){0}, page->value_count, values);
    page->values = values;
    return OK;
}

static enum status decode_split(struct cursor *in, const struct type *type, struct page *page,
                                struct error *error)
{
    /* With bytes to spare, there would be no telling where each stream starts. */
    const size_t width = type_width(type);
    if (in->left != page->value_count * width)
        return FAIL(error, ERR_CORRUPT,
                    "BYTE_STREAM_SPLIT needs %zu bytes for %" PRIu32 " values, but has %zu",
                    page->value_count * width, page->value_count, in->left);
    uint8_t *values = page_alloc(page, page->value_count, width, error);
    if (!values)
        return error_status(error);
    KERNEL(value_kernels)->join_streams(in->at, page->value_count, width, values);
    page->values = values;
    return OK;
}

/* The first that fits is used. */
static const struct {
    enum encoding encoding;
    unsigned types;
    struct decoder decoder;
} decoders[] = {
    {ENCODING_RLE_DICTIONARY, ON_ANY, {decode_indices, true}},
    {ENCODING_PLAIN_DICTIONARY, ON_ANY, {decode_indices, true}},
    {ENCODING_PLAIN, ON_BOOLEAN, {decode_plain_booleans, false}},
    {ENCODING_PLAIN, ON_BYTE_ARRAY, {decode_plain_byte_arrays, true}},
    {ENCODING_PLAIN, ON_ANY, {decode_plain_fixed, true}},
    {ENCODING_RLE, ON_BOOLEAN, {decode_rle_booleans, false}},
    {ENCODING_DELTA_BINARY_PACKED, ON_INTEGERS, {delta_decode_integers, false}},
    {ENCODING_DELTA_LENGTH_BYTE_ARRAY, ON_BYTE_ARRAY, {delta_decode_lengths, true}},
    {ENCODING_DELTA_BYTE_ARRAY, ON_BYTES, {delta_decode_prefixes, false}},
    {ENCODING_BYTE_STREAM_SPLIT, ON_INTEGERS | ON_FLOATS | ON_FIXED, {decode_split, false}},
    {ENCODING_ALP, ON_FLOATS, {alp_decode, false}},
};

enum status encoding_find(enum encoding encoding, enum physical_type physical,
                          struct decoder *decoder, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (decoders[i].encoding == encoding && physical_in(physical, decoders[i].types)) {
            *decoder = decoders[i].decoder;
            return OK;
        }
    }
    return FAIL(error, ERR_UNSUPPORTED, "encoding %s (number %u) is not supported for %s values",
                encoding_name(encoding), (unsigned)encoding, physical_type_name(physical));
}
