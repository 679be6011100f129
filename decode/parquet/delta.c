/* DELTA_BINARY_PACKED, and the two encodings of byte arrays that are built on it. */
#include <inttypes.h>

#include "parquet/encoding.h"
#include "parquet/kernels.h"
#include "parquet/page_memory.h"

#define WIDEST_DELTA 64

struct delta_header {
    uint64_t miniblocks; /* in a block */
    uint64_t miniblock_values;
    uint64_t count;
    uint64_t first;
};

static enum status read_header(struct cursor *in, size_t wanted, struct delta_header *header,
                               struct error *error)
{
    uint64_t block_values = cursor_varint(in);
    header->miniblocks = cursor_varint(in);
    header->count = cursor_varint(in);
    header->first = (uint64_t)cursor_zigzag(in);
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "the delta header is cut short");

    /* The format asks for multiples of 32 values, but whole bytes are all that decoding needs. */
    if (block_values == 0 || block_values > INT32_MAX || header->miniblocks == 0 ||
        header->miniblocks > block_values || block_values % (header->miniblocks * 8) != 0)
        return FAIL(error, ERR_CORRUPT,
                    "a delta block of %" PRIu64 " values cannot have %" PRIu64 " miniblocks",
                    block_values, header->miniblocks);
    header->miniblock_values = block_values / header->miniblocks;

    if (header->count < wanted)
        return FAIL(error, ERR_CORRUPT, "the deltas hold %" PRIu64 " values, but the page has %zu",
                    header->count, wanted);
    if ((header->count - 1) / block_values > in->left / (1 + header->miniblocks))
        return FAIL(error, ERR_CORRUPT, "%zu bytes of deltas cannot hold %" PRIu64 " values",
                    in->left, header->count);
    return OK;
}

/* Passes over all of the blocks, and writes the first `wanted` values, of `size` bytes each. */
static enum status read_blocks(struct cursor *in, const struct delta_header *header, size_t wanted,
                               size_t size, uint8_t *out, struct error *error)
{
    const struct value_kernels *kernels = KERNEL(value_kernels);
    uint64_t last = header->first;
    memcpy(out, &last, size);

    for (uint64_t done = 1; done < header->count && !in->failed;) {
        uint64_t least = (uint64_t)cursor_zigzag(in);
        struct span widths = cursor_take(in, header->miniblocks);
        for (size_t i = 0; i < widths.size && done < header->count; i++) {
            /* DuckDB has written 33 bits for INT32, which wrapping sums read correctly. */
            unsigned width = widths.data[i];
            if (width > WIDEST_DELTA)
                return FAIL(error, ERR_CORRUPT, "deltas are %u bits wide; the most is %d", width,
                            WIDEST_DELTA);
            uint64_t count = MIN(header->miniblock_values, header->count - done);
            uint64_t used = (count * width + 7) / 8;
            struct span bytes = cursor_take(in, used);
            if (in->failed)
                break;
            /* Where nothing follows, some writers leave the last miniblock's padding out. */
            cursor_take(in, MIN(header->miniblock_values * width / 8 - used, in->left));

            if (done < wanted) {
                struct packed_integers deltas = {bytes.data, MIN(count, wanted - done), width,
                                                 least};
                last = kernels->sum_deltas(&deltas, last, size, out + done * size);
            }
            done += count;
        }
    }
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "the deltas end before all %" PRIu64 " values",
                    header->count);
    return OK;
}

/* The page's values in its own memory, after `spare` unset ones. NULL on failure. */
static void *read_integers(struct cursor *in, size_t size, size_t spare, struct page *page,
                           struct error *error)
{
    struct delta_header header;
    if (read_header(in, page->value_count, &header, error) != OK)
        return NULL;
    uint8_t *out = page_alloc(page, spare + page->value_count, size, error);
    if (!out || read_blocks(in, &header, page->value_count, size, out + spare * size, error) != OK)
        return NULL;
    return out;
}

enum status delta_decode_integers(struct cursor *in, const struct type *type, struct page *page,
                                  struct error *error)
{
    page->values = read_integers(in, type_width(type), 0, page, error);
    return page->values ? OK : error->status;
}

enum status delta_decode_lengths(struct cursor *in, const struct type *type, struct page *page,
                                 struct error *error)
{
    (void)type;
    uint32_t *offsets = read_integers(in, sizeof *offsets, 1, page, error);
    if (!offsets)
        return error_status(error);

    const size_t count = page->value_count;
    uint64_t end = 0;
    offsets[0] = 0;
    for (size_t i = 1; i <= count; i++) {
        end += offsets[i];
        offsets[i] = (uint32_t)end;
    }
    if (end > in->left)
        return FAIL(error, ERR_CORRUPT, "the values need %" PRIu64 " bytes, but the page has %zu",
                    end, in->left);
    page->values = in->at;
    page->offsets = offsets;
    return OK;
}

/* Checks each prefix against the value before it, and adds up the values' sizes. */
static enum status measure_values(const uint32_t *prefixes, const struct page *suffixes,
                                  const struct type *type, uint64_t *total, struct error *error)
{
    const bool fixed = type->physical == PHYSICAL_FIXED;
    uint64_t size = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < suffixes->value_count; i++) {
        if (UNLIKELY(prefixes[i] > size))
            return FAIL(error, ERR_CORRUPT,
                        "value %zu shares %" PRIu32 " bytes with one of %" PRIu64 " bytes", i + 1,
                        prefixes[i], size);
        size = (uint64_t)prefixes[i] + suffixes->offsets[i + 1] - suffixes->offsets[i];
        if (UNLIKELY(fixed && size != type->length))
            return FAIL(error, ERR_CORRUPT, "value %zu has %" PRIu64 " bytes, not %" PRIu32, i + 1,
                        size, type->length);
        sum += size;
    }
    *total = sum;
    return OK;
}

/* `offsets` comes in holding each value's prefix length, after one spare entry. */
static enum status join_values(uint32_t *offsets, const struct page *suffixes,
                               const struct type *type, struct page *page, struct error *error)
{
    uint64_t total;
    TRY(measure_values(offsets + 1, suffixes, type, &total, error));
    uint8_t *values = page_alloc(page, total, 1, error);
    if (!values)
        return error_status(error);

    KERNEL(value_kernels)
        ->join_prefixes(suffixes->values, suffixes->offsets, page->value_count, offsets, values);
    page->values = values;
    page->offsets = type->physical == PHYSICAL_FIXED ? NULL : offsets;
    return OK;
}

enum status delta_decode_prefixes(struct cursor *in, const struct type *type, struct page *page,
                                  struct error *error)
{
    uint32_t *offsets = read_integers(in, sizeof *offsets, 1, page, error);
    if (!offsets)
        return error_status(error);

    struct page *suffixes;
    uint8_t *no_bytes;
    TRY(page_new(0, &suffixes, &no_bytes, error));
    suffixes->value_count = page->value_count;
    enum status status = delta_decode_lengths(in, type, suffixes, error);
    if (status == OK)
        status = join_values(offsets, suffixes, type, page, error);
    page_free(suffixes);
    return status;
}
