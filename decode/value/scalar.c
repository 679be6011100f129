#include "value/scalar.h"

#include "value/scalar/chunk.h"
#include "value/scalar/period.h"
#include "value/scalar/time_text.h"

void scalar_options_add_to_digest(const struct scalar_options *options, struct digest *digest)
{
    digest_add_number(digest, options->binary);
    if (options->zone)
        digest_add_digest(digest, zone_id(options->zone));
}

static struct span boolean_text(uint8_t value)
{
    static const uint8_t both[sizeof "falsetrue" + SLACK] = "falsetrue";
    const size_t false_size = strlen("false");
    size_t is_true = value != 0;
    return (struct span){both + is_true * false_size, false_size - is_true};
}

static enum status write_booleans(const struct scalar_chunk *chunk, struct span *cells)
{
    for (size_t i = 0, count = chunk->count; i < count; i++)
        cells[i] = boolean_text(chunk->values[i]);
    return OK;
}

static enum status measure_booleans(const struct scalar_chunk *chunk, uint32_t *restrict sizes)
{
    for (size_t i = 0, count = chunk->count; i < count; i++)
        sizes[i] = (uint32_t)boolean_text(chunk->values[i]).size;
    return OK;
}

static enum status write_raw(const struct scalar_chunk *chunk, struct span *cells)
{
    if (chunk->type->physical == PHYSICAL_BYTE_ARRAY) {
        memmove(cells, chunk->values, chunk->count * sizeof *cells);
        return OK;
    }
    for (size_t i = 0; i < chunk->count; i++)
        cells[i] = type_bytes(chunk->type, chunk->values, i);
    return OK;
}

struct scalar_writer {
    chunk_write *write;
    chunk_measure *measure; /* NULL where the text itself is the way to its size */
};

static struct scalar_writer writer_for(const struct type *type,
                                       const struct scalar_options *options)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return (struct scalar_writer){write_booleans, measure_booleans};
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_DECIMAL:
        return (struct scalar_writer){KERNEL(number_kernels)->write,
                                      KERNEL(number_kernels)->measure};
    case TYPE_FLOAT:
        return (struct scalar_writer){KERNEL(float_kernels)->write, NULL};
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return (struct scalar_writer){KERNEL(time_kernels)->write, KERNEL(time_kernels)->measure};
    case TYPE_INTERVAL:
        return (struct scalar_writer){time_write_intervals, NULL};
    case TYPE_PERIOD:
        return (struct scalar_writer){period_write, NULL};
    case TYPE_UUID:
        return (struct scalar_writer){KERNEL(binary_kernels)->write_uuids, NULL};
    case TYPE_BSON:
        return (struct scalar_writer){bson_json_write, NULL};
    case TYPE_GEOMETRY:
        return (struct scalar_writer){wkt_write, NULL};
    case TYPE_BINARY:
        if (options->binary != BINARY_ESCAPED)
            return (struct scalar_writer){KERNEL(binary_kernels)->write,
                                          KERNEL(binary_kernels)->measure};
        break;
    case TYPE_STRING:
    case TYPE_JSON_TEXT:
        break;
    }
    return (struct scalar_writer){write_raw, NULL};
}

static enum status check_scale(const struct type *type, struct error *error)
{
    if (type->kind != TYPE_DECIMAL || (type->scale >= 0 && type->scale <= MAX_DECIMAL_SCALE))
        return OK;
    return FAIL(error, type->scale < 0 ? ERR_CORRUPT : ERR_LIMIT,
                "a decimal's scale is %d, expected 0 to %d", type->scale, MAX_DECIMAL_SCALE);
}

static struct scalar_chunk chunk_at(struct scalar_chunk batch, size_t first)
{
    batch.values += first * type_width(batch.type);
    batch.count = MIN(batch.count - first, CHUNK_VALUES);
    return batch;
}

enum status scalar_write(const struct type *type, const struct scalar_options *options,
                         const void *values, size_t count, struct arena *arena, struct span *cells,
                         struct error *error)
{
    TRY(check_scale(type, error));
    chunk_write *write = writer_for(type, options).write;
    for (size_t first = 0; first < count; first += CHUNK_VALUES) {
        struct scalar_chunk chunk =
            chunk_at((struct scalar_chunk){type, options, values, count, arena, error}, first);
        TRY(write(&chunk, cells + first));
    }
    return OK;
}

bool scalar_can_measure(const struct type *type, const struct scalar_options *options)
{
    return writer_for(type, options).measure != NULL;
}

enum status scalar_measure(const struct type *type, const struct scalar_options *options,
                           const void *values, size_t count, struct arena *arena, uint32_t *sizes,
                           struct error *error)
{
    TRY(check_scale(type, error));
    struct scalar_writer writer = writer_for(type, options);
    for (size_t first = 0; first < count; first += CHUNK_VALUES) {
        struct scalar_chunk chunk =
            chunk_at((struct scalar_chunk){type, options, values, count, arena, error}, first);
        TRY(writer.measure ? writer.measure(&chunk, sizes + first)
                           : chunk_measure_text(&chunk, writer.write, sizes + first));
    }
    return OK;
}
