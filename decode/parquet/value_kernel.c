#include "parquet/kernels.h"
#include "parquet/unpack.h"

/* Integers are unpacked this many at a time, into a buffer that stays in the first-level cache. */
#define STEP_VALUES 256
#define HEAD_BYTES SLACK

/* What to do with integer `index` of a packed array. */
typedef void integer_fn(void *context, size_t index, uint64_t integer);

static ALWAYS_INLINE void each_integer(const struct packed_integers *shared, integer_fn *visit,
                                       void *context)
{
    const struct packed_integers packed = *shared;
    const unsigned width = packed.bit_width;
    if (width > WIDEST_IN_LANE) {
        for (size_t i = 0; i < packed.count; i++)
            visit(context, i, packed.base + unpack_one(packed.bytes, i * width, width));
        return;
    }
    for (size_t done = 0; done < packed.count; done += STEP_VALUES) {
        uint32_t narrow[STEP_VALUES];
        size_t step = MIN(packed.count - done, STEP_VALUES);
        unpack_u32(packed.bytes, done * width, width, step, narrow);
#pragma GCC unroll 4
        for (size_t i = 0; i < step; i++)
            visit(context, done + i, packed.base + narrow[i]);
    }
}

static void unpack_booleans(const uint8_t *bits, size_t count, uint8_t *out)
{
    unpack_u8(bits, 0, 1, count, out);
}

struct running_sum {
    uint64_t last;
    size_t size;
    uint8_t *out;
};

static ALWAYS_INLINE void add_delta(void *context, size_t index, uint64_t delta)
{
    struct running_sum *sum = context;
    sum->last += delta;
    if (sum->size == sizeof(uint32_t))
        ((uint32_t *)sum->out)[index] = (uint32_t)sum->last;
    else
        ((uint64_t *)sum->out)[index] = sum->last;
}

static uint64_t sum_deltas(const struct packed_integers *deltas, uint64_t last, size_t size,
                           void *out)
{
    struct running_sum sum = {last, size, out};
    each_integer(deltas, add_delta, &sum);
    return sum.last;
}

struct scaling {
    double up;
    double down;
    void *out;
};

static ALWAYS_INLINE void scale_float(void *context, size_t index, uint64_t integer)
{
    const struct scaling *by = context;
    ((float *)by->out)[index] = (float)(int32_t)integer * (float)by->up * (float)by->down;
}

static ALWAYS_INLINE void scale_double(void *context, size_t index, uint64_t integer)
{
    const struct scaling *by = context;
    ((double *)by->out)[index] = (double)(int64_t)integer * by->up * by->down;
}

static void scale_floats(const struct packed_integers *integers, float up, float down, float *out)
{
    each_integer(integers, scale_float, &(struct scaling){up, down, out});
}

static void scale_doubles(const struct packed_integers *integers, double up, double down,
                          double *out)
{
    each_integer(integers, scale_double, &(struct scaling){up, down, out});
}

/* Copies whole vectors, so it writes past `end`. */
static ALWAYS_INLINE void copy_range(uint8_t *to, const uint8_t *from, size_t start, size_t end)
{
    for (size_t at = start; at < end; at += BYTE_LANES)
        memmove(to + at, from + at, BYTE_LANES);
}

/*
 * Reading back a value that was just written in two pieces stalls the CPU, so the head of the
 * last value stays in registers, and each suffix is blended into it.
 */
static void join_prefixes(const uint8_t *suffixes, const uint32_t *suffix_offsets, size_t count,
                          uint32_t *offsets, uint8_t *out)
{
    byte_lanes head[HEAD_BYTES / BYTE_LANES] = {{0}};
    uint32_t previous = 0;
    uint32_t end = offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t prefix = offsets[i + 1];
        const uint32_t size = prefix + suffix_offsets[i + 1] - suffix_offsets[i];
        /* In bounds, since every byte of a prefix came from an earlier suffix. */
        const uint8_t *aligned_suffix = suffixes + suffix_offsets[i] - prefix;
        for (size_t at = 0; at < HEAD_BYTES; at += BYTE_LANES) {
            byte_lanes kept = lanes_below(at, MIN(prefix, HEAD_BYTES));
            byte_lanes *part = &head[at / BYTE_LANES];
            *part = (*part & kept) | (load_byte_lanes(aligned_suffix + at) & ~kept);
            memcpy(out + end + at, part, sizeof *part);
        }
        copy_range(out + end, out + previous, HEAD_BYTES, prefix);
        copy_range(out + end, aligned_suffix, MAX(prefix, HEAD_BYTES), size);
        previous = end;
        offsets[i + 1] = end += size;
    }
}

/* With a constant `size`, compilers turn this into byte shuffles. */
static ALWAYS_INLINE void interleave(const uint8_t *restrict streams, size_t count, size_t size,
                                     uint8_t *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < size; k++)
            out[i * size + k] = streams[k * count + i];
    }
}

static void join_streams(const uint8_t *streams, size_t count, size_t size, uint8_t *out)
{
    switch (size) {
    case 2:
        interleave(streams, count, 2, out);
        break;
    case 4:
        interleave(streams, count, 4, out);
        break;
    case 8:
        interleave(streams, count, 8, out);
        break;
    case 16:
        interleave(streams, count, 16, out);
        break;
    default:
        interleave(streams, count, size, out);
    }
}

KERNEL_DEFINE(value_kernels) = {unpack_booleans, sum_deltas,    scale_floats,
                                scale_doubles,   join_prefixes, join_streams};
