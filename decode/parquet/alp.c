/* ALP: floats stored as packed decimal integers, with exceptions for those that do not fit. */
#include <inttypes.h>

#include "parquet/encoding.h"
#include "parquet/kernels.h"
#include "parquet/page_memory.h"

#define LEAST_LOG_VECTOR 3
#define MOST_LOG_VECTOR 15

/* The format requires correctly rounded literals, each at the column's own precision. */
static const float float_up[] = {1e0F, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
static const float float_down[] = {1e0F,  1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F,
                                   1e-6F, 1e-7F, 1e-8F, 1e-9F, 1e-10F};
static const double double_up[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
static const double double_down[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,
                                     1e-7,  1e-8,  1e-9,  1e-10, 1e-11, 1e-12, 1e-13,
                                     1e-14, 1e-15, 1e-16, 1e-17, 1e-18};

static enum status patch_exceptions(struct cursor *in, size_t exceptions, size_t count, size_t size,
                                    uint8_t *out, struct error *error)
{
    struct span positions = cursor_take(in, exceptions * sizeof(uint16_t));
    struct span values = cursor_take(in, exceptions * size);
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "an ALP vector's %zu exceptions are cut short", exceptions);
    for (size_t i = 0; i < exceptions; i++) {
        size_t position = load_u16(positions.data, i);
        if (position >= count)
            return FAIL(error, ERR_CORRUPT, "an ALP exception is at %zu in a vector of %zu values",
                        position, count);
        memcpy(out + position * size, values.data + i * size, size);
    }
    return OK;
}

static enum status read_vector(struct cursor *in, size_t count, size_t size, void *out,
                               struct error *error)
{
    unsigned exponent = cursor_u8(in);
    unsigned factor = cursor_u8(in);
    size_t exceptions = cursor_uint(in, sizeof(uint16_t));
    struct packed_integers integers = {.count = count, .base = cursor_uint(in, size)};
    integers.bit_width = cursor_u8(in);
    integers.bytes = cursor_take(in, (count * integers.bit_width + 7) / 8).data;
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "an ALP vector is cut short");

    size_t powers = size == sizeof(float) ? COUNT_OF(float_up) : COUNT_OF(double_up);
    if (exponent >= powers || factor > exponent || integers.bit_width > size * 8)
        return FAIL(error, ERR_CORRUPT,
                    "an ALP vector's exponent %u, factor %u or bit width %u is out of range",
                    exponent, factor, integers.bit_width);

    const struct value_kernels *kernels = KERNEL(value_kernels);
    if (size == sizeof(float))
        kernels->scale_floats(&integers, float_up[factor], float_down[exponent], out);
    else
        kernels->scale_doubles(&integers, double_up[factor], double_down[exponent], out);
    return patch_exceptions(in, exceptions, count, size, out, error);
}

static enum status read_header(struct cursor *in, const struct page *page, size_t *vector_values,
                               struct error *error)
{
    unsigned mode = cursor_u8(in);
    unsigned integer_encoding = cursor_u8(in);
    unsigned log_vector = cursor_u8(in);
    uint32_t count = cursor_u32(in);
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "the ALP header is cut short");
    if (mode != 0 || integer_encoding != 0)
        return FAIL(error, ERR_UNSUPPORTED, "ALP mode %u with integer encoding %u is not supported",
                    mode, integer_encoding);
    if (log_vector < LEAST_LOG_VECTOR || log_vector > MOST_LOG_VECTOR)
        return FAIL(error, ERR_CORRUPT, "ALP vectors hold 2^%u values, not 2^%d to 2^%d",
                    log_vector, LEAST_LOG_VECTOR, MOST_LOG_VECTOR);
    if (count != page->value_count)
        return FAIL(error, ERR_CORRUPT,
                    "the ALP data holds %" PRIu32 " values, but the page has %" PRIu32, count,
                    page->value_count);
    *vector_values = (size_t)1 << log_vector;
    return OK;
}

enum status alp_decode(struct cursor *in, const struct type *type, struct page *page,
                       struct error *error)
{
    size_t vector_values;
    TRY(read_header(in, page, &vector_values, error));
    const size_t count = page->value_count;
    const size_t size = type_width(type);
    const size_t vectors = (count + vector_values - 1) / vector_values;
    const size_t data_size = in->left;
    struct span offsets = cursor_take(in, vectors * sizeof(uint32_t));
    if (in->failed)
        return FAIL(error, ERR_CORRUPT, "the offsets of %zu ALP vectors are cut short", vectors);

    uint8_t *values = page_alloc(page, count, size, error);
    if (!values)
        return error_status(error);
    for (size_t i = 0; i < vectors; i++) {
        if (load_u32(offsets.data, i) != data_size - in->left)
            return FAIL(error, ERR_CORRUPT, "ALP vector %zu is at byte %zu, not at %" PRIu32, i + 1,
                        data_size - in->left, load_u32(offsets.data, i));
        size_t done = i * vector_values;
        TRY(read_vector(in, MIN(vector_values, count - done), size, values + done * size, error));
    }
    page->values = values;
    return OK;
}
