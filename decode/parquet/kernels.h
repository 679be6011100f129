/* The inner loops of the encodings. Inputs have SLACK behind them; outputs need SLACK writable. */
#pragma once

#include "base/cpu.h"
#include "parquet/rle.h"

/* As in rle.h. */
struct rle_kernels {
    bool (*read_u8)(const struct rle_runs *runs, struct rle_position *position, size_t count,
                    uint8_t *out);
    bool (*read_u32)(const struct rle_runs *runs, struct rle_position *position, size_t count,
                     uint32_t *out);
    bool (*skip)(const struct rle_runs *runs, struct rle_position *position, size_t count);
    bool (*tally)(const struct rle_runs *runs, struct rle_position *position, size_t count,
                  struct rle_tally *tally);
};
KERNEL_DECLARE(rle_kernels);

/* Packed integers of 0 to 64 bits, each to be added to `base`. Sums wrap. */
struct packed_integers {
    const uint8_t *bytes;
    size_t count;
    unsigned bit_width;
    uint64_t base;
};

/* `size` is the bytes in one value of the output: 4 or 8, but any number for join_streams. */
struct value_kernels {
    void (*unpack_booleans)(const uint8_t *bits, size_t count, uint8_t *out);
    /* Writes the running sums, starting from `last`, and returns the final one. */
    uint64_t (*sum_deltas)(const struct packed_integers *deltas, uint64_t last, size_t size,
                           void *out);
    /* Writes each signed integer times `up` times `down`, computed at the output's precision. */
    void (*scale_floats)(const struct packed_integers *integers, float up, float down, float *out);
    void (*scale_doubles)(const struct packed_integers *integers, double up, double down,
                          double *out);
    /*
     * Value i is the first offsets[i + 1] bytes of the one before, which has that many, and then
     * suffix i. Replaces `offsets` with the places of the values in `out`.
     */
    void (*join_prefixes)(const uint8_t *suffixes, const uint32_t *suffix_offsets, size_t count,
                          uint32_t *offsets, uint8_t *out);
    /* Byte k of value i is streams[k * count + i]. */
    void (*join_streams)(const uint8_t *streams, size_t count, size_t size, uint8_t *out);
};
KERNEL_DECLARE(value_kernels);
