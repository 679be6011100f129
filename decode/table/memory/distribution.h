/* The mean and the histogram of a column of numbers or times, in two passes over its values. */
#pragma once

#include "base/buffer.h"
#include "value/rank.h"
#include "value/vector.h"

#define HISTOGRAM_BINS 10

struct distribution {
    struct type type;
    struct rank_range range; /* of the finite values */
    uint64_t bins[HISTOGRAM_BINS];
    uint64_t count;
    long double float_sum;
    rank_t sums[2]; /* of other ranks: of their low 64 bits, and of the rest */
};

/* Whether it can take values of the type as they are. */
bool distribution_suits(const struct type *type);

struct distribution distribution_of(const struct type *type);

/* The first pass. */
void distribution_widen(struct distribution *distribution, const void *values, size_t count);

/* The second. Each value occurs once, or as often as `weights` says. */
void distribution_add(struct distribution *distribution, const void *values,
                      const uint64_t *weights, size_t count);

/* False if there are no values, or they are times. */
bool distribution_mean(const struct distribution *distribution, double *mean);

/* Appends a block character for each bin, or nothing if no value is finite. */
void distribution_draw(const struct distribution *distribution, struct buffer *out);
