/*
 * Bit unpacking for kernels: values packed from the least significant bit, a vector at a time.
 * Only the two gathers differ by CPU. Each reads up to SLACK bytes from where it is pointed.
 */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/* A step covers whole bytes whatever the width, so it has at least eight 32-bit lanes. */
#ifdef __AVX512VBMI__
#define BYTE_LANES 64
#define WORD_LANES 16
#elif defined(__AVX2__)
#define BYTE_LANES 32
#define WORD_LANES 8
#else
#define BYTE_LANES 16
#define WORD_LANES 8
#endif

/* Wider values may straddle five bytes, and so do not fit a 32-bit lane. */
#define WIDEST_IN_LANE 25

typedef uint8_t byte_lanes __attribute__((vector_size(BYTE_LANES)));
typedef uint64_t group_lanes __attribute__((vector_size(BYTE_LANES)));
typedef uint32_t word_lanes __attribute__((vector_size(WORD_LANES * sizeof(uint32_t))));

#define EACH_BYTE UINT64_C(0x0101010101010101)

static const uint8_t lane_numbers[] = {
    0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43,
    44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};

static ALWAYS_INLINE byte_lanes load_byte_lanes(const uint8_t *in)
{
    byte_lanes lanes;
    memcpy(&lanes, in, sizeof lanes);
    return lanes;
}

/* All ones in the lanes whose number, counted from `first`, is below `end`. */
static ALWAYS_INLINE byte_lanes lanes_below(size_t first, size_t end)
{
    return (byte_lanes)(load_byte_lanes(lane_numbers + first) < (uint8_t)end);
}

/* Lane i gets the 8 bytes at in + i * stride, for a stride of at most 8. */
static ALWAYS_INLINE group_lanes gather_groups(const uint8_t *in, unsigned stride)
{
#ifdef __AVX512VBMI__
    const group_lanes starts = (group_lanes){0, 1, 2, 3, 4, 5, 6, 7} * EACH_BYTE;
    group_lanes picks = starts * stride + load_u64(lane_numbers, 0);
    return (group_lanes)_mm512_permutexvar_epi8((__m512i)picks, _mm512_loadu_si512(in));
#else
    group_lanes groups = {0};
    for (size_t i = 0; i < BYTE_LANES / 8; i++)
        groups[i] = load_u64(in + i * stride, 0);
    return groups;
#endif
}

/* Lane i gets the 4 bytes at in + starts[i]. Neighbours are at most WIDEST_IN_LANE bits apart. */
static ALWAYS_INLINE void gather_words(const uint8_t *in, const word_lanes *starts, word_lanes *out)
{
#ifdef __AVX512VBMI__
    word_lanes picks = *starts * (uint32_t)EACH_BYTE + load_u32(lane_numbers, 0);
    *out = (word_lanes)_mm512_permutexvar_epi8((__m512i)picks, _mm512_loadu_si512(in));
#elif defined(__AVX2__)
    uint32_t half = (*starts)[4];
    word_lanes within_half = *starts - (word_lanes){0, 0, 0, 0, half, half, half, half};
    word_lanes picks = within_half * (uint32_t)EACH_BYTE + load_u32(lane_numbers, 0);
    __m256i halves = _mm256_loadu2_m128i((const __m128i *)(in + half), (const __m128i *)in);
    *out = (word_lanes)_mm256_shuffle_epi8(halves, (__m256i)picks);
#else
    for (size_t i = 0; i < WORD_LANES; i++)
        (*out)[i] = load_u32(in + (*starts)[i], 0);
#endif
}

/* In each field of 2 * half bits, moves the second run of `bits` bits to the upper half. */
static ALWAYS_INLINE group_lanes spread_halves(group_lanes groups, unsigned bits, unsigned half)
{
    uint64_t each_field = half == 32 ? 1 : UINT64_MAX / ((UINT64_C(1) << 2 * half) - 1);
    uint64_t mask = ((UINT64_C(1) << bits) - 1) * each_field;
    return (groups & mask) | (groups >> bits & mask) << half;
}

/* The BYTE_LANES values of at most 8 bits that start at `bit`. */
static ALWAYS_INLINE byte_lanes unpack_byte_lanes(const uint8_t *in, uint64_t bit, unsigned width)
{
    group_lanes groups = gather_groups(in + bit / 8, width) >> bit % 8;
    groups = spread_halves(groups, 4 * width, 32);
    groups = spread_halves(groups, 2 * width, 16);
    return (byte_lanes)spread_halves(groups, width, 8);
}

/* The one value of 1 to 64 bits that starts at `bit`. */
static ALWAYS_INLINE uint64_t unpack_one(const uint8_t *in, uint64_t bit, unsigned width)
{
    uint64_t value = load_u64(in + bit / 8, 0) >> bit % 8;
    if (width > 64 - 7)
        value |= (uint64_t)in[bit / 8 + 8] << 1 << (63 - bit % 8);
    return value & UINT64_MAX >> (64 - width);
}

/* These write whole vectors, so up to SLACK bytes past the last value. */

static ALWAYS_INLINE void unpack_u8(const uint8_t *in, uint64_t bit, unsigned width, size_t count,
                                    uint8_t *out)
{
    for (size_t done = 0; done < count; done += BYTE_LANES) {
        byte_lanes values = unpack_byte_lanes(in, bit + done * width, width);
        memcpy(out + done, &values, sizeof values);
    }
}

static ALWAYS_INLINE void unpack_u32(const uint8_t *in, uint64_t bit, unsigned width, size_t count,
                                     uint32_t *out)
{
    if (UNLIKELY(width > WIDEST_IN_LANE)) {
        for (size_t i = 0; i < count; i++)
            out[i] = (uint32_t)unpack_one(in, bit + i * width, width);
        return;
    }
    word_lanes bits = {0};
    for (unsigned i = 0; i < WORD_LANES; i++)
        bits[i] = i;
    bits = bits * width + (uint32_t)(bit % 8);
    const word_lanes starts = bits / 8;
    const word_lanes shifts = bits % 8;
    const uint32_t mask = (1U << width) - 1;

    in += bit / 8;
    for (size_t done = 0; done < count; done += WORD_LANES, in += (size_t)WORD_LANES / 8 * width) {
        word_lanes values;
        gather_words(in, &starts, &values);
        values = values >> shifts & mask;
        memcpy(out + done, &values, sizeof values);
    }
}
