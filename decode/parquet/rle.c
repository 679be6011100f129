#include "parquet/rle.h"

#include "parquet/kernels.h"

bool rle_read_u8(const struct rle_runs *runs, struct rle_position *position, size_t count,
                 uint8_t *out)
{
    return KERNEL(rle_kernels)->read_u8(runs, position, count, out);
}

bool rle_read_u32(const struct rle_runs *runs, struct rle_position *position, size_t count,
                  uint32_t *out)
{
    return KERNEL(rle_kernels)->read_u32(runs, position, count, out);
}

bool rle_skip(const struct rle_runs *runs, struct rle_position *position, size_t count)
{
    return KERNEL(rle_kernels)->skip(runs, position, count);
}

bool rle_tally(const struct rle_runs *runs, struct rle_position *position, size_t count,
               struct rle_tally *tally)
{
    return KERNEL(rle_kernels)->tally(runs, position, count, tally);
}

bool rle_count(const struct rle_runs *runs, struct rle_position *position, size_t count,
               uint8_t level, size_t *matches)
{
    struct rle_tally tally = {.level = level};
    bool whole = rle_tally(runs, position, count, &tally);
    *matches += tally.matches;
    return whole;
}
