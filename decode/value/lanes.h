/*
 * Vectors of 64-bit lanes, as wide as the CPU level allows, and the few operations on them that
 * C's operators lack. For kernels only. A mask has all or none of each lane's bits set, as the
 * result of a comparison does.
 */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define LANES 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define X86(operation) _mm512_##operation
typedef __m512i x86_vector;
#elif defined(__AVX2__)
#define LANES 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#define X86(operation) _mm256_##operation
typedef __m256i x86_vector;
#else
#define LANES 2
#define EACH_LANE(f) f(0), f(1)
#ifdef __x86_64__
#define X86(operation) _mm_##operation
typedef __m128i x86_vector;
#endif
#endif

typedef int64_t lanes __attribute__((vector_size(8 * LANES)));
typedef uint64_t unsigned_lanes __attribute__((vector_size(8 * LANES)));
typedef double real_lanes __attribute__((vector_size(8 * LANES)));
typedef uint16_t lane_quarters __attribute__((vector_size(8 * LANES)));
typedef int8_t lane_bytes __attribute__((vector_size(8 * LANES)));

#define EVERY_BYTE 0x0101010101010101

static ALWAYS_INLINE lanes lanes_of(int64_t value)
{
    return (lanes){0} + value;
}

static ALWAYS_INLINE lanes lanes_index(void)
{
    return (lanes){EACH_LANE()};
}

static ALWAYS_INLINE lanes lanes_load(const void *from)
{
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

static ALWAYS_INLINE void lanes_store(void *to, lanes value)
{
    memcpy(to, &value, sizeof value);
}

/* Widens LANES unsigned 32-bit elements. */
static ALWAYS_INLINE lanes lanes_load_u32(const void *from)
{
#if LANES == 8
    return (lanes)_mm512_cvtepu32_epi64(_mm256_loadu_si256(from));
#elif LANES == 4
    return (lanes)_mm256_cvtepu32_epi64(_mm_loadu_si128(from));
#else
    return (lanes){load_u32(from, 0), load_u32(from, 1)};
#endif
}

static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes chosen, lanes otherwise)
{
    return (mask & chosen) | (~mask & otherwise);
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b)
{
    return lanes_select(a < b, a, b);
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b)
{
    return lanes_select(a > b, a, b);
}

/* Shifts in zeros, and cannot overflow. */
static ALWAYS_INLINE lanes lanes_shift_right(lanes value, int bits)
{
    return (lanes)((unsigned_lanes)value >> bits);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes value, int bits)
{
    return (lanes)((unsigned_lanes)value << bits);
}

/* The product of each lane's low 32 bits and `factor`. */
static ALWAYS_INLINE lanes lanes_multiply(lanes value, uint32_t factor)
{
#ifdef X86
    return (lanes)X86(mul_epu32)((x86_vector)value, (x86_vector)lanes_of(factor));
#else
    return (lanes)((unsigned_lanes)(value & UINT32_MAX) * factor);
#endif
}

/* Bit i is set where lane i of the mask is. */
static ALWAYS_INLINE unsigned lanes_bits(lanes mask)
{
#if LANES == 8
    return _mm512_movepi64_mask((x86_vector)mask);
#elif defined(X86)
    return (unsigned)X86(movemask_pd)((real_lanes)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

/* Copies each lane's lowest byte to its other seven. */
static ALWAYS_INLINE lane_bytes lanes_spread_byte(lanes value)
{
#if LANES > 2
    lanes lowest = (lanes_index() & 1) * 8 * EVERY_BYTE;
    return (lane_bytes)X86(shuffle_epi8)((x86_vector)value, (x86_vector)lowest);
#else
    return (lane_bytes)((unsigned_lanes)(value & UINT8_MAX) * EVERY_BYTE);
#endif
}

/* How many of each lane's highest bytes are zero, 0 to 8. */
static ALWAYS_INLINE lanes lanes_high_zero_bytes(lanes value)
{
#if LANES == 8
    return lanes_shift_right((lanes)_mm512_lzcnt_epi64((x86_vector)value), 3);
#else
    for (int bits = 8; bits < 64; bits *= 2)
        value |= lanes_shift_right(value, bits);
    lanes ones = (lanes)((lane_bytes)value == 0) & EVERY_BYTE;
#ifdef X86
    return (lanes)X86(sad_epu8)((x86_vector)ones, (x86_vector)lanes_of(0));
#else
    return (lanes)((unsigned_lanes)ones * EVERY_BYTE >> 56);
#endif
#endif
}

/* Alternates the lanes of `a` and `b`. */
static ALWAYS_INLINE void lanes_zip(lanes a, lanes b, lanes out[2])
{
#define FIRST_HALF(i) ((i) / 2 + (i) % 2 * LANES)
#define SECOND_HALF(i) (FIRST_HALF(i) + LANES / 2)
    out[0] = __builtin_shufflevector(a, b, EACH_LANE(FIRST_HALF));
    out[1] = __builtin_shufflevector(a, b, EACH_LANE(SECOND_HALF));
#undef FIRST_HALF
#undef SECOND_HALF
}

static ALWAYS_INLINE real_lanes reals_gather(const double *table, lanes index)
{
#define ENTRY(i) table[index[i]]
    return (real_lanes){EACH_LANE(ENTRY)};
#undef ENTRY
}

static ALWAYS_INLINE real_lanes reals_absolute(real_lanes value)
{
    return (real_lanes)((lanes)value & INT64_MAX);
}

/* A double of this size has no bits for a fraction: its low bits are its units. */
#define REAL_UNITS 0x1.8p52

/* The nearest integer, a tie going to the even one, for values below 2^51. */
static ALWAYS_INLINE real_lanes reals_round(real_lanes value)
{
    return value + REAL_UNITS - REAL_UNITS;
}

static ALWAYS_INLINE lanes reals_to_integers(real_lanes value)
{
    return (lanes)(value + REAL_UNITS) - (lanes)((real_lanes){0} + REAL_UNITS);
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
