/* cmocka with what it needs first, seeded randomness, and a loop over the CPU levels. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/cpu.h"

/* Runs the statement after it at each level that this machine has, and ends at the best. */
#define FOR_EACH_CPU_LEVEL                                                                         \
    for (int level_ = 0; level_ <= (int)cpu_detect() && ((cpu_level = level_), 1); level_++)

/* SplitMix64, from the same seed in every run. */
static inline uint64_t random_u64(void)
{
    static uint64_t state;
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static inline size_t random_below(size_t limit)
{
    return random_u64() % limit;
}
