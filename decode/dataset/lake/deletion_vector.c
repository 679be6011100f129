#include "dataset/lake/deletion_vector.h"

#include <errno.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <roaring/roaring.h>

#include "base/cursor.h"

#define VECTOR_MAGIC 1681511377
#define ROARING_COOKIE_WITHOUT_RUNS 12346
#define ROARING_MAX_CONTAINERS 65536

struct vector_deletes {
    struct deletes deletes;
    struct deletion_vector vector;
};

struct bitmap_decoder {
    struct row_set *rows;
    struct error *error;
    enum status status;
    uint64_t high_bits;
    uint64_t lowest_next;
    uint64_t count;
};

static enum status fail_malformed(struct error *error)
{
    return FAIL(error, ERR_CORRUPT, "the deletion vector's bitmap is malformed");
}

static bool take_position(uint32_t low_bits, void *context)
{
    struct bitmap_decoder *decoder = context;
    uint64_t position = decoder->high_bits | low_bits;
    decoder->status = position < decoder->lowest_next
                          ? fail_malformed(decoder->error)
                          : row_set_add(decoder->rows, position, decoder->error);
    decoder->lowest_next = position + 1;
    decoder->count++;
    return decoder->status == OK;
}

/* CRoaring 0.2 takes the number of containers as signed, and misses a negative one. */
static bool has_sane_header(struct cursor cursor)
{
    return cursor_u32(&cursor) != ROARING_COOKIE_WITHOUT_RUNS ||
           cursor_u32(&cursor) <= ROARING_MAX_CONTAINERS;
}

/*
 * CRoaring checks a bitmap's sizes but not its contents, which most of its calls trust. Iteration
 * does not, so it is the only one used, and take_position() checks the order.
 */
static enum status decode_bitmap(struct cursor *cursor, struct bitmap_decoder *decoder)
{
    const char *bytes = (const char *)cursor->at;
    size_t size = !cursor->failed && has_sane_header(*cursor)
                      ? roaring_bitmap_portable_deserialize_size(bytes, cursor->left)
                      : 0;
    if (size == 0 || cursor_take(cursor, size).size == 0)
        return fail_malformed(decoder->error);
    errno = 0;
    roaring_bitmap_t *bitmap = roaring_bitmap_portable_deserialize_safe(bytes, size);
    if (!bitmap)
        return errno == ENOMEM ? error_memory(decoder->error) : fail_malformed(decoder->error);
    roaring_iterate(bitmap, take_position, decoder);
    roaring_bitmap_free(bitmap);
    return decoder->status;
}

enum status deletion_vector_decode(struct span bytes, uint64_t cardinality, struct row_set *rows,
                                   struct error *error)
{
    struct cursor cursor = cursor_over(bytes);
    uint32_t magic = cursor_u32(&cursor);
    if (magic != VECTOR_MAGIC)
        return FAIL(error, ERR_CORRUPT,
                    "the deletion vector's magic number is %" PRIu32 ", expected %d", magic,
                    VECTOR_MAGIC);
    struct bitmap_decoder decoder = {.rows = rows, .error = error};
    for (uint64_t left = cursor_u64(&cursor); left; left--) {
        decoder.high_bits = (uint64_t)cursor_u32(&cursor) << 32;
        TRY(decode_bitmap(&cursor, &decoder));
    }
    if (cursor.failed)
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
