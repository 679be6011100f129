/* Floating point in lanes, used here to do exact work on integers. For kernels only. */
#pragma once

#include "value/scalar/lanes.h"

static ALWAYS_INLINE real_lanes reals_splat(double value)
{
    return value - (real_lanes){0};
}

/* The nearest double. */
static ALWAYS_INLINE real_lanes reals_of(lanes value)
{
#if LANES == 8 || !defined(X86)
    return __builtin_convertvector(value, real_lanes);
#else
    /* Each half becomes the low bits of a power of two, which is then taken away. */
    lanes high = lanes_shift_right(value ^ INT64_MIN, 32) | (lanes)reals_splat(0x1p84);
    lanes low = (value & UINT32_MAX) | (lanes)reals_splat(0x1p52);
    return (real_lanes)high - (0x1p84 + 0x1p63 + 0x1p52) + (real_lanes)low;
#endif
}

/* a * b + c, rounded once or twice as the CPU prefers. */
static ALWAYS_INLINE real_lanes reals_multiply_add(real_lanes a, double b, real_lanes c)
{
#if LANES > 2
    return X86(fmadd_pd)(a, reals_splat(b), c);
#else
    return a * b + c;
#endif
}

static ALWAYS_INLINE real_lanes reals_absolute(real_lanes value)
{
    return (real_lanes)((lanes)value & INT64_MAX);
}

/* A double of this size has no bits for a fraction: its low bits are its units. */
#define REAL_UNITS reals_splat(0x1.8p52)

/* The nearest integer, which must be below 2^51. A tie goes to the even one. */
static ALWAYS_INLINE real_lanes reals_round(real_lanes value)
{
    return value + REAL_UNITS - REAL_UNITS;
}

struct rounded {
    real_lanes real;
    lanes integer;
};

/* reals_round(a * b), in both forms. */
static ALWAYS_INLINE struct rounded reals_round_product(real_lanes a, double b)
{
    real_lanes sum = reals_multiply_add(a, b, REAL_UNITS);
    return (struct rounded){sum - REAL_UNITS,
                            (lanes)((unsigned_lanes)sum - (unsigned_lanes)REAL_UNITS)};
}

/* Exactly what rounding took from `product`, which is a * b. */
static ALWAYS_INLINE real_lanes reals_product_error(real_lanes a, real_lanes b, real_lanes product)
{
#if LANES > 2
    return X86(fmsub_pd)(a, b, product);
#else
    /* Dekker's method: halves of 26 bits have exact products. */
    const double splitter = 0x1p27 + 1;
    real_lanes a_high = a * splitter - (a * splitter - a);
    real_lanes b_high = b * splitter - (b * splitter - b);
    real_lanes a_low = a - a_high;
    real_lanes b_low = b - b_high;
    return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
#endif
}

/*
 * Divides, rounding down, and leaves the remainder in `value`. The quotient must be below 2^48:
 * the nearest one in floating point is then right, or one too many.
 */
static ALWAYS_INLINE lanes lanes_divide(lanes *value, int64_t divisor)
{
    lanes quotient = reals_round_product(reals_of(*value), 1 / (double)divisor).integer;
    *value = (lanes)((unsigned_lanes)*value - (unsigned_lanes)quotient * (uint64_t)divisor);
    lanes one_over = *value < 0;
    *value += one_over & divisor;
    return quotient + one_over;
}
