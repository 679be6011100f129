#include "parquet/page.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "parquet/codec.h"
#include "parquet/encoding.h"
#include "parquet/names.h"
#include "parquet/page_memory.h"

#define RUN_HEADER_BYTES 5

/* A page's stored bytes: v2 levels, which are never compressed, and then all the rest. */
struct page_layout {
    struct span levels;
    struct span rest;
    enum codec codec;
    size_t rest_size; /* once decompressed */
};

/* One of a page's two streams of levels. */
struct level_section {
    const char *name;
    uint8_t maximum;
    enum encoding encoding; /* v1 */
    uint32_t size;          /* v2 */
};

struct page_reader {
    const struct page_header *header;
    const struct leaf *leaf;
    struct decoder decoder;
    struct cursor in; /* over the decompressed bytes */
    struct page *page;
};

static enum status check_crc(const struct page_header *header, struct span stored,
                             struct error *error)
{
    /* Parquet.jl writes 0 for every page. */
    if (!header->has_crc || header->crc == 0)
        return OK;
    uint32_t crc = libdeflate_crc32(0, stored.data, stored.size);
    if (crc == header->crc)
        return OK;
    return FAIL(error, ERR_CORRUPT,
                "the page's checksum is %08" PRIx32 ", but its header says %08" PRIx32, crc,
                header->crc);
}

static enum status find_layout(const struct page_header *header, struct span stored,
                               enum codec codec, struct page_layout *layout, struct error *error)
{
    struct cursor in = cursor_over(stored);
    layout->levels = cursor_take(&in, (uint64_t)header->definition_size + header->repetition_size);
    layout->rest = cursor_rest(&in);
    layout->codec = codec;

    /* Arrow before 3.0 flagged every v2 page as uncompressed; there the sizes tell the truth. */
    if (!header->compressed && header->uncompressed_size == stored.size)
        layout->codec = CODEC_NONE;
    size_t size = layout->codec == CODEC_NONE ? stored.size : header->uncompressed_size;
    if (in.failed || size < layout->levels.size)
        return FAIL(error, ERR_CORRUPT, "the levels do not fit in a page of %zu bytes", size);
    layout->rest_size = size - layout->levels.size;
    return codec_check(layout->codec, layout->rest.size, layout->rest_size, error);
}

static enum status decompress(const struct page_layout *layout, uint8_t *out, struct error *error)
{
    if (layout->levels.size)
        memcpy(out, layout->levels.data, layout->levels.size);
    return codec_decompress(layout->codec, layout->rest, out + layout->levels.size,
                            layout->rest_size, error);
}

/* Rewrites BIT_PACKED levels, which start at each byte's top bit, as one packed run. */
static enum status convert_bit_packed(struct page *page, struct rle_runs *runs, struct error *error)
{
    const size_t size = RUN_HEADER_BYTES + runs->bytes.size;
    uint8_t *run = page_alloc(page, size, 1, error);
    if (!run)
        return error_status(error);
    memset(run, 0, size);

    uint32_t header = (page->level_count + 7) / 8 << 1 | 1;
    for (unsigned i = 0; i < RUN_HEADER_BYTES; i++)
        run[i] = (uint8_t)((header >> 7 * i & 0x7f) | (i + 1 < RUN_HEADER_BYTES ? 0x80 : 0));

    const size_t width = runs->bit_width;
    for (size_t start = 0; start < page->level_count * width; start += width) {
        for (size_t from = start, to = start + width - 1; from < start + width; from++, to--) {
            unsigned bit = runs->bytes.data[from / 8] >> (7 - from % 8) & 1;
            run[RUN_HEADER_BYTES + to / 8] |= (uint8_t)(bit << to % 8);
        }
    }
    runs->bytes = (struct span){run, size};
    return OK;
}

static enum status copy_into_page(struct page *page, struct span *bytes, struct error *error)
{
    uint8_t *copy = page_alloc(page, bytes->size, 1, error);
    if (!copy)
        return error_status(error);
    bytes->data = memcpy(copy, bytes->data, bytes->size);
    return OK;
}

static enum status find_levels(struct page_reader *reader, const struct level_section *levels,
                               struct rle_runs *runs, struct error *error)
{
    const bool v2 = reader->header->kind == PAGE_DATA_V2;
    if (levels->maximum == 0) {
        /* Velox and hyparquet store levels in v2 pages even where there can be none. */
        cursor_take(&reader->in, levels->size);
        return OK;
    }
    runs->bit_width = 32 - (unsigned)__builtin_clz(levels->maximum);

    const bool bit_packed = !v2 && levels->encoding == ENCODING_BIT_PACKED;
    uint64_t size;
    if (v2)
        size = levels->size;
    else if (bit_packed)
        size = ((uint64_t)reader->page->level_count * runs->bit_width + 7) / 8;
    else if (levels->encoding == ENCODING_RLE)
        size = cursor_u32(&reader->in);
    else
        return FAIL(error, ERR_UNSUPPORTED, "encoding %s is not supported for %s levels",
                    encoding_name(levels->encoding), levels->name);

    runs->bytes = cursor_take(&reader->in, size);
    if (reader->in.failed)
        return FAIL(error, ERR_CORRUPT, "%" PRIu64 " bytes of %s levels do not fit in the page",
                    size, levels->name);
    if (bit_packed)
        return convert_bit_packed(reader->page, runs, error);
    return reader->decoder.keeps_input ? OK : copy_into_page(reader->page, &runs->bytes, error);
}

/* Finds and checks a stream of levels, and counts those that equal `level`. */
static enum status read_levels(struct page_reader *reader, const struct level_section *levels,
                               uint8_t level, struct rle_runs *runs, uint32_t *matches,
                               struct error *error)
{
    TRY(find_levels(reader, levels, runs, error));
    struct rle_tally tally = {.level = level};
    if (!rle_tally(runs, &(struct rle_position){0}, reader->page->level_count, &tally))
        return FAIL(error, ERR_CORRUPT, "the %s levels end before all %" PRIu32 " values",
                    levels->name, reader->page->level_count);
    if (tally.highest > levels->maximum)
        return FAIL(error, ERR_CORRUPT, "a %s level is %u, but the schema allows at most %u",
                    levels->name, tally.highest, levels->maximum);
    *matches = (uint32_t)tally.matches;
    return OK;
}

static enum status read_both_levels(struct page_reader *reader, struct error *error)
{
    const struct page_header *header = reader->header;
    const struct level_section repetition = {"repetition", reader->leaf->max_repetition,
                                             header->repetition_encoding, header->repetition_size};
    const struct level_section definition = {"definition", reader->leaf->max_definition,
                                             header->definition_encoding, header->definition_size};
    if (definition.maximum == 0 && definition.size && header->nulls)
        return FAIL(error, ERR_CORRUPT, "the page has %" PRIu32 " nulls in a required column",
                    header->nulls);

    struct page *page = reader->page;
    TRY(read_levels(reader, &repetition, 0, &page->repetition, &page->row_starts, error));
    return read_levels(reader, &definition, definition.maximum, &page->definition,
                       &page->value_count, error);
}

static enum status read_values(struct page_reader *reader, struct error *error)
{
    const struct leaf *leaf = reader->leaf;
    struct page *page = reader->page;
    TRY(reader->decoder.decode(&reader->in, &leaf->type, page, error));
    /* Nobody else has the page yet, and the values lie in its own memory. */
    if (!page->uses_dictionary)
        TRY(correction_apply(&leaf->correction, &leaf->type, (uint8_t *)page->values,
                             page->value_count, error));
    return OK;
}

static enum status read_contents(struct page_reader *reader, struct error *error)
{
    struct page *page = reader->page;
    page->level_count = page->value_count = page->row_starts = reader->header->level_count;
    if (reader->header->kind != PAGE_DICTIONARY && page->level_count)
        TRY(read_both_levels(reader, error));
    if (page->value_count)
        return read_values(reader, error);

    /* Without values, writers differ in how much of the encoding's own header they store. */
    static const uint32_t nothing[1 + SLACK / sizeof(uint32_t)];
    page->values = (const uint8_t *)nothing;
    page->offsets = reader->leaf->type.physical == PHYSICAL_BYTE_ARRAY ? nothing : NULL;
    return OK;
}

static enum status find_decoder(const struct page_header *header, const struct leaf *leaf,
                                struct decoder *decoder, struct error *error)
{
    enum encoding encoding = header->encoding;
    /* On the dictionary itself, writers use these names to mean PLAIN. */
    if (header->kind == PAGE_DICTIONARY &&
        (encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RLE_DICTIONARY))
        encoding = ENCODING_PLAIN;
    return encoding_find(encoding, leaf->type.physical, decoder, error);
}

enum status page_decode(const struct page_header *header, struct span stored,
                        const struct leaf *leaf, enum codec codec, struct page **page,
                        struct error *error)
{
    struct page_reader reader = {.header = header, .leaf = leaf};
    struct page_layout layout;
    TRY(check_crc(header, stored, error));
    TRY(find_layout(header, stored, codec, &layout, error));
    TRY(find_decoder(header, leaf, &reader.decoder, error));

    /* Bytes that the page will point into are decompressed straight into its memory. */
    const size_t size = layout.levels.size + layout.rest_size;
    uint8_t *bytes;
    uint8_t *scratch = NULL;
    TRY(page_new(reader.decoder.keeps_input ? size : 0, &reader.page, &bytes, error));
    if (!reader.decoder.keeps_input)
        bytes = scratch = malloc(size + SLACK);

    enum status status = bytes ? decompress(&layout, bytes, error) : error_memory(error);
    if (status == OK) {
        reader.in = cursor_over((struct span){bytes, size});
        status = read_contents(&reader, error);
    }
    free(scratch);
    if (status == OK)
        *page = reader.page;
    else
        page_free(reader.page);
    return status;
}
