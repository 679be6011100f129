/*
 * Vectors of 64-bit lanes, as wide as the CPU level allows, and the few operations on them that
 * C's operators lack. For kernels only. A mask has all or none of each lane's bits set, as the
 * result of a comparison does.
 */
#pragma once

#include "base/byte_mask.h"

#define LANES (MASK_BYTES / 8)

#if LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#define X86(operation) _mm512_##operation
typedef __m512i x86_vector;
#elif LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#define X86(operation) _mm256_##operation
typedef __m256i x86_vector;
#else
#define EACH_LANE(f) f(0), f(1)
#ifdef __x86_64__
#define X86(operation) _mm_##operation
typedef __m128i x86_vector;
#endif
#endif

typedef int64_t lanes __attribute__((vector_size(MASK_BYTES)));
typedef uint64_t unsigned_lanes __attribute__((vector_size(MASK_BYTES)));
typedef double real_lanes __attribute__((vector_size(MASK_BYTES)));
typedef uint16_t lane_quarters __attribute__((vector_size(MASK_BYTES)));

#define LANES_ALIGNED __attribute__((aligned(MASK_BYTES)))
#define EVERY_BYTE 0x0101010101010101

/* The elements in whole vectors that hold `count`. */
static inline size_t lanes_round_up(size_t count)
{
    return (count + LANES - 1) / LANES * LANES;
}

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

/* Before `count` elements are put in an array, this gives the rest of their last vector a value. */
static ALWAYS_INLINE void lanes_clear_last(int64_t *array, size_t count)
{
    lanes_store(array + lanes_round_up(count) - LANES, lanes_of(0));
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

/* Keeps the low 32 bits of each lane. */
static ALWAYS_INLINE void lanes_store_u32(void *to, lanes value)
{
    typedef uint32_t lane_halves __attribute__((vector_size(sizeof value)));
#define LOW_HALF(i) (2 * (i))
    __auto_type narrow =
        __builtin_shufflevector((lane_halves)value, (lane_halves)value, EACH_LANE(LOW_HALF));
#undef LOW_HALF
    memcpy(to, &narrow, sizeof narrow);
}

static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes chosen, lanes otherwise)
{
    return (mask & chosen) | (~mask & otherwise);
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b)
{
#if LANES == 8
    return (lanes)_mm512_min_epi64((x86_vector)a, (x86_vector)b);
#else
    return lanes_select(a < b, a, b);
#endif
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b)
{
#if LANES == 8
    return (lanes)_mm512_max_epi64((x86_vector)a, (x86_vector)b);
#else
    return lanes_select(a > b, a, b);
#endif
}

/* These two shift in zeros, and cannot overflow. */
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

/* The high 16 bits of each quarter's product with `factor`. */
static ALWAYS_INLINE lane_quarters quarters_multiply_high(lane_quarters value, uint16_t factor)
{
#ifdef X86
    return (lane_quarters)X86(mulhi_epu16)((x86_vector)value,
                                           (x86_vector)((lane_quarters){0} + factor));
#else
    typedef uint32_t products __attribute__((vector_size(2 * sizeof value)));
    return __builtin_convertvector(__builtin_convertvector(value, products) * factor >> 16,
                                   lane_quarters);
#endif
}

/* Moves each lane down by a byte, and fills up with the lowest byte of `next`. */
static ALWAYS_INLINE lanes lanes_shift_in_byte(lanes value, lanes next)
{
#if LANES == 8
    return (lanes)_mm512_shrdi_epi64((x86_vector)value, (x86_vector)next, 8);
#else
    return lanes_shift_right(value, 8) | lanes_shift_left(next, 56);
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
static ALWAYS_INLINE byte_vector lanes_spread_byte(lanes value)
{
#if LANES > 2
    lanes lowest = (lanes_index() & 1) * 8 * EVERY_BYTE;
    return (byte_vector)X86(shuffle_epi8)((x86_vector)value, (x86_vector)lowest);
#else
    return (byte_vector)((unsigned_lanes)(value & UINT8_MAX) * EVERY_BYTE);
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
    lanes ones = (lanes)((byte_vector)value == 0) & EVERY_BYTE;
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
