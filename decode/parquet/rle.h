/*
 * The RLE/bit-packing hybrid, for levels and dictionary indices.
 *
 * The state holds no pointers, so a position can be copied, and outlives the memory of its page.
 * Each call takes the same runs again, which must have SLACK behind them.
 */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct rle_runs {
    struct span bytes;
    unsigned bit_width; /* 0 to 32, but at most 8 for levels; at 0, `bytes` is not looked at */
};

/* Zeroed at the start of the runs. */
struct rle_position {
    uint64_t bit;      /* of the next packed value */
    uint32_t next_run; /* the offset of the next run's header */
    uint32_t left;     /* values left in the current run */
    uint32_t value;    /* of a repeated run */
    bool packed;
};

/* All return false if the runs end early or are malformed. Outputs need SLACK writable bytes. */
MUST_CHECK bool rle_read_u8(const struct rle_runs *runs, struct rle_position *position,
                            size_t count, uint8_t *out);
MUST_CHECK bool rle_read_u32(const struct rle_runs *runs, struct rle_position *position,
                             size_t count, uint32_t *out);

/* Takes time by the run, not by the value. */
MUST_CHECK bool rle_skip(const struct rle_runs *runs, struct rle_position *position, size_t count);

/* Skips `count` levels and adds the number that equal `level` to `*matches`. */
MUST_CHECK bool rle_count(const struct rle_runs *runs, struct rle_position *position, size_t count,
                          uint8_t level, size_t *matches);

struct rle_tally {
    uint8_t level;
    size_t matches;  /* how many levels equal `level` */
    uint8_t highest; /* of all levels */
};

/* As rle_count(), for levels that have not been checked yet. Adds to `tally`. */
MUST_CHECK bool rle_tally(const struct rle_runs *runs, struct rle_position *position, size_t count,
                          struct rle_tally *tally);
