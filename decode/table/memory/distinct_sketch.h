/* HyperLogLog: an estimate of how many hashes differ, with a standard error of 0.4%. */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

#define SKETCH_INDEX_BITS 16
#define SKETCH_REST_BITS (64 - SKETCH_INDEX_BITS)

/* Start from zero. */
struct distinct_sketch {
    uint8_t registers[1 << SKETCH_INDEX_BITS];
};

static inline void distinct_sketch_add(struct distinct_sketch *sketch, uint64_t hash)
{
    uint8_t *own = &sketch->registers[hash >> SKETCH_REST_BITS];
    uint8_t zeros = (uint8_t)__builtin_ctzll(hash | (uint64_t)1 << SKETCH_REST_BITS);
    *own = MAX(*own, zeros + 1);
}

double distinct_sketch_estimate(const struct distinct_sketch *sketch);
