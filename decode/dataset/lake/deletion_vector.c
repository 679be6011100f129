#include "dataset/lake/deletion_vector.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <sys/types.h>

#include "base/cursor.h"

#define VECTOR_MAGIC 1681511377

/* Roaring's portable format. A container holds the positions that share all but 16 bits. */
#define COOKIE_WITHOUT_RUNS 12346
#define COOKIE_WITH_RUNS 12347
#define CONTAINER_POSITIONS 65536
#define LARGEST_ARRAY 4096
#define FEWEST_WITH_OFFSETS 4 /* containers, in a bitmap with runs */

struct vector_deletes {
    struct deletes deletes;
    struct deletion_vector vector;
};

struct bitmap_decoder {
    struct cursor in;
    struct row_set *rows;
    struct error *error;
    uint64_t container_start;
    uint64_t lowest_next;
    uint64_t count;
};

static enum status fail_malformed(struct error *error)
{
    return FAIL(error, ERR_CORRUPT, "the deletion vector's bitmap is malformed");
}

/* Positions must rise, so that none counts twice and the work is bounded by the file's rows. */
static enum status add_position(struct bitmap_decoder *decoder, uint32_t in_container)
{
    uint64_t position = decoder->container_start + in_container;
    if (decoder->in.failed || in_container >= CONTAINER_POSITIONS ||
        position < decoder->lowest_next)
        return fail_malformed(decoder->error);
    decoder->lowest_next = position + 1;
    decoder->count++;
    return row_set_add(decoder->rows, position, decoder->error);
}

static enum status decode_array(struct bitmap_decoder *decoder, uint32_t cardinality)
{
    for (uint32_t i = 0; i < cardinality; i++)
        TRY(add_position(decoder, cursor_u16(&decoder->in)));
    return OK;
}

static enum status decode_bitset(struct bitmap_decoder *decoder)
{
    for (uint32_t first = 0; first < CONTAINER_POSITIONS; first += 64) {
        for (uint64_t word = cursor_u64(&decoder->in); word; word &= word - 1)
            TRY(add_position(decoder, first + (uint32_t)__builtin_ctzll(word)));
    }
    return OK;
}

static enum status decode_runs(struct bitmap_decoder *decoder)
{
    for (uint32_t left = cursor_u16(&decoder->in); left; left--) {
        uint32_t first = cursor_u16(&decoder->in);
        uint32_t last = first + cursor_u16(&decoder->in);
        for (uint32_t position = first; position <= last; position++)
            TRY(add_position(decoder, position));
    }
    return OK;
}

/* Reads the bitmap of the positions whose upper 32 bits are those of `start`. */
static enum status decode_bitmap(struct bitmap_decoder *decoder, uint64_t start)
{
    struct cursor *in = &decoder->in;
    uint32_t cookie = cursor_u32(in);
    bool has_runs = (cookie & 0xffff) == COOKIE_WITH_RUNS;
    uint64_t containers = has_runs ? (cookie >> 16) + 1 : cursor_u32(in);
    struct span run_flags = cursor_take(in, has_runs ? (containers + 7) / 8 : 0);
    struct cursor headers = cursor_over(cursor_take(in, containers * 2 * sizeof(uint16_t)));
    if (!has_runs || containers >= FEWEST_WITH_OFFSETS)
        cursor_take(in, containers * sizeof(uint32_t)); /* offsets, for readers that seek */
    if (in->failed || (!has_runs && cookie != COOKIE_WITHOUT_RUNS))
        return fail_malformed(decoder->error);

    for (uint64_t i = 0; i < containers; i++) {
        decoder->container_start = start + (uint64_t)cursor_u16(&headers) * CONTAINER_POSITIONS;
        uint32_t cardinality = cursor_u16(&headers) + 1U;
        uint64_t expected = decoder->count + cardinality;
        if (has_runs && run_flags.data[i / 8] >> i % 8 & 1)
            TRY(decode_runs(decoder));
        else if (cardinality <= LARGEST_ARRAY)
            TRY(decode_array(decoder, cardinality));
        else
            TRY(decode_bitset(decoder));
        if (in->failed || decoder->count != expected)
            return fail_malformed(decoder->error);
    }
    return OK;
}

enum status deletion_vector_decode(struct span bytes, uint64_t cardinality, struct row_set *rows,
                                   struct error *error)
{
    struct bitmap_decoder decoder = {.in = cursor_over(bytes), .rows = rows, .error = error};
    uint32_t magic = cursor_u32(&decoder.in);
    if (magic != VECTOR_MAGIC)
        return FAIL(error, ERR_CORRUPT,
                    "the deletion vector's magic number is %" PRIu32 ", expected %d", magic,
                    VECTOR_MAGIC);
    for (uint64_t left = cursor_u64(&decoder.in); left; left--)
        TRY(decode_bitmap(&decoder, (uint64_t)cursor_u32(&decoder.in) << 32));
    if (decoder.in.failed)
        return fail_malformed(error);
    if (decoder.count != cardinality)
        return FAIL(error, ERR_CORRUPT,
                    "the deletion vector's cardinality is %" PRIu64 ", expected %" PRIu64,
                    decoder.count, cardinality);
    return OK;
}

static enum status decode_frame(struct span frame, uint64_t cardinality, struct row_set *rows,
                                struct error *error)
{
    struct cursor cursor = cursor_over(frame);
    uint32_t size = cursor_u32_big(&cursor);
    struct span bytes = cursor_take(&cursor, size);
    uint32_t expected = cursor_u32_big(&cursor);
    if (cursor.failed || cursor.left)
        return FAIL(error, ERR_CORRUPT, "the deletion vector's length is %" PRIu32 ", expected %zd",
                    size, (ssize_t)frame.size - VECTOR_FRAME_BYTES);
    uint32_t found = libdeflate_crc32(0, bytes.data, bytes.size);
    if (found != expected)
        return FAIL(error, ERR_CORRUPT,
                    "the deletion vector's checksum is %08" PRIx32 ", expected %08" PRIx32, found,
                    expected);
    return deletion_vector_decode(bytes, cardinality, rows, error);
}

static enum status collect(const struct deletes *deletes, const struct snapshot *snapshot,
                           const struct data_file *file, struct row_set *rows, struct error *error)
{
    (void)snapshot, (void)file;
    const struct deletion_vector *vector =
        &CONTAINER_OF(deletes, const struct vector_deletes, deletes)->vector;
    if (!vector->file)
        return deletion_vector_decode(vector->inline_bytes, vector->cardinality, rows, error);

    struct buffer frame = {0};
    enum status status = lake_file_read(vector->file, vector->frame, &frame, error);
    if (status == OK && decode_frame(buffer_span(&frame), vector->cardinality, rows, error) != OK)
        status = error_prefix(error, "%s", vector->file->path);
    buffer_release(&frame);
    return status;
}

enum status deletion_vector_attach(struct deletion_vector vector, struct data_file *file,
                                   struct arena *arena, struct error *error)
{
    struct digest id = vector.file ? file_version(vector.file->path, &vector.file->facts)
                                   : digest_key(0, vector.inline_bytes);
    digest_add(&id, &vector.frame, sizeof vector.frame);
    digest_add_number(&id, vector.cardinality);
    struct vector_deletes *made = ARENA_ARRAY(arena, struct vector_deletes, 1);
    if (!made)
        return arena_error(arena, error);
    *made = (struct vector_deletes){{id, collect}, vector};
    return data_file_add_deletes(file, &made->deletes, arena, error);
}
