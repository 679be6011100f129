/* The loop over runs is part of the kernel, because sparse columns have many short runs. */
#include "base/cursor.h"
#include "parquet/kernels.h"
#include "parquet/unpack.h"

#define GROUP_VALUES 8

/* What to do with a stretch of values that lies within one run. */
typedef void stretch_fn(void *context, const struct rle_runs *runs, const struct rle_position *at,
                        size_t count);

static ALWAYS_INLINE bool open_run(const struct rle_runs *runs, struct rle_position *at)
{
    unsigned width = runs->bit_width;
    if (UNLIKELY(width == 0)) {
        *at = (struct rle_position){.left = UINT32_MAX};
        return true;
    }
    struct cursor in = cursor_over(runs->bytes);
    cursor_take(&in, at->next_run);
    uint64_t header = cursor_varint(&in);
    uint64_t length = MIN(header >> 1, UINT32_MAX);

    at->packed = header & 1;
    if (at->packed) {
        uint64_t size = length * width;
        length *= GROUP_VALUES;
        /* Some writers do not pad the last group. */
        if (UNLIKELY(size > in.left)) {
            size = in.left;
            length = size * 8 / width;
        }
        at->bit = (runs->bytes.size - in.left) * 8;
        cursor_take(&in, size);
    } else {
        unsigned size = (width + 7) / 8;
        struct span value = cursor_take(&in, size);
        if (LIKELY(value.size))
            at->value = load_u32(value.data, 0) & UINT32_MAX >> (32 - 8 * size);
    }
    at->left = (uint32_t)MIN(length, UINT32_MAX);
    at->next_run = (uint32_t)(runs->bytes.size - in.left);
    return !in.failed;
}

static ALWAYS_INLINE bool walk_runs(const struct rle_runs *shared_runs,
                                    struct rle_position *position, size_t count, stretch_fn *visit,
                                    void *context)
{
    /* Local copies stay in registers, which the output's stores could otherwise alias. */
    const struct rle_runs runs = *shared_runs;
    struct rle_position at = *position;
    while (count) {
        if (at.left == 0 && UNLIKELY(!open_run(&runs, &at)))
            return false;
        size_t stretch = MIN(count, at.left);
        visit(context, &runs, &at, stretch);
        at.bit += stretch * runs.bit_width;
        at.left -= (uint32_t)stretch;
        count -= stretch;
    }
    *position = at;
    return true;
}

/* Whole vectors, since a call to memset costs more than a short run does. */
static ALWAYS_INLINE void fill(void *out, size_t size, uint32_t pattern)
{
    word_lanes lanes = (word_lanes){0} + pattern;
    for (size_t done = 0; done < size; done += sizeof lanes)
        memcpy((uint8_t *)out + done, &lanes, sizeof lanes);
}

static ALWAYS_INLINE void write_u8(void *context, const struct rle_runs *runs,
                                   const struct rle_position *at, size_t count)
{
    uint8_t **out = context;
    if (at->packed)
        unpack_u8(runs->bytes.data, at->bit, runs->bit_width, count, *out);
    else
        fill(*out, count, at->value * (uint32_t)EACH_BYTE);
    *out += count;
}

static ALWAYS_INLINE void write_u32(void *context, const struct rle_runs *runs,
                                    const struct rle_position *at, size_t count)
{
    uint32_t **out = context;
    if (at->packed)
        unpack_u32(runs->bytes.data, at->bit, runs->bit_width, count, *out);
    else
        fill(*out, count * sizeof **out, at->value);
    *out += count;
}

static ALWAYS_INLINE void pass_over(void *context, const struct rle_runs *runs,
                                    const struct rle_position *at, size_t count)
{
    (void)context, (void)runs, (void)at, (void)count;
}

/* Packed runs are tallied by lane, and the lanes are added up once, at the end. */
struct lane_tally {
    struct rle_tally total;
    group_lanes matches;
    byte_lanes highest;
};

static ALWAYS_INLINE void tally_lanes(struct lane_tally *tally, byte_lanes levels, size_t count)
{
    byte_lanes wanted = lanes_below(0, MIN(count, BYTE_LANES));
    group_lanes ones = (group_lanes)((byte_lanes)(levels == tally->total.level) & wanted & 1);
    ones += ones >> 32;
    ones += ones >> 16;
    ones += ones >> 8;
    tally->matches += ones & UINT8_MAX;

    byte_lanes higher = (byte_lanes)(levels > tally->highest) & wanted;
    tally->highest = (levels & higher) | (tally->highest & ~higher);
}

static ALWAYS_INLINE void tally_levels(void *context, const struct rle_runs *runs,
                                       const struct rle_position *at, size_t count)
{
    struct lane_tally *tally = context;
    unsigned width = runs->bit_width;
    if (at->packed) {
        for (size_t done = 0; done < count; done += BYTE_LANES) {
            byte_lanes levels = unpack_byte_lanes(runs->bytes.data, at->bit + done * width, width);
            tally_lanes(tally, levels, count - done);
        }
    } else if (count) {
        tally->total.matches += at->value == tally->total.level ? count : 0;
        tally->total.highest = MAX(tally->total.highest, (uint8_t)at->value);
    }
}

static bool read_u8(const struct rle_runs *runs, struct rle_position *position, size_t count,
                    uint8_t *out)
{
    return walk_runs(runs, position, count, write_u8, &out);
}

static bool read_u32(const struct rle_runs *runs, struct rle_position *position, size_t count,
                     uint32_t *out)
{
    return walk_runs(runs, position, count, write_u32, &out);
}

static bool skip(const struct rle_runs *runs, struct rle_position *position, size_t count)
{
    return walk_runs(runs, position, count, pass_over, NULL);
}

static bool tally(const struct rle_runs *runs, struct rle_position *position, size_t count,
                  struct rle_tally *total)
{
    struct lane_tally lanes = {.total = *total};
    bool whole = walk_runs(runs, position, count, tally_levels, &lanes);

    uint64_t matches[BYTE_LANES / 8];
    uint8_t highest[BYTE_LANES];
    memcpy(matches, &lanes.matches, sizeof matches);
    memcpy(highest, &lanes.highest, sizeof highest);
    struct rle_tally sum = lanes.total;
    for (size_t i = 0; i < COUNT_OF(matches); i++)
        sum.matches += matches[i];
    for (size_t i = 0; i < COUNT_OF(highest); i++)
        sum.highest = MAX(sum.highest, highest[i]);
    *total = sum;
    return whole;
}

KERNEL_DEFINE(rle_kernels) = {read_u8, read_u32, skip, tally};
