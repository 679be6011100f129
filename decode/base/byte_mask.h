/*
 * The per-CPU primitive beneath the byte-scanning kernels: compare a vector of bytes with one
 * byte, and get a bit for each. Compilers do not find these instructions by themselves.
 */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

#if defined(__AVX512BW__)
#define MASK_BYTES 64
#elif defined(__AVX2__)
#define MASK_BYTES 32
#else
#define MASK_BYTES 16
#endif

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef int8_t byte_vector __attribute__((vector_size(MASK_BYTES)));

static ALWAYS_INLINE byte_vector bytes_load(const uint8_t *data)
{
    byte_vector bytes;
    memcpy(&bytes, data, sizeof bytes);
    return bytes;
}

static ALWAYS_INLINE byte_vector bytes_splat(uint8_t byte)
{
    return (byte_vector){0} + (int8_t)byte;
}

/* The bytes from 0x80 on. */
static ALWAYS_INLINE uint64_t mask_high(byte_vector bytes)
{
#if defined(__AVX512BW__)
    return _mm512_movepi8_mask((__m512i)bytes);
#elif defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)bytes);
#elif defined(__x86_64__)
    return (uint32_t)_mm_movemask_epi8((__m128i)bytes);
#else
    /* The product gathers the top bit of each of eight bytes in its own top byte. */
    typedef uint64_t halves __attribute__((vector_size(16)));
    halves bits = (((halves)bytes & 0x8080808080808080) * 0x0002040810204081) >> 56;
    return bits[0] | bits[1] << 8;
#endif
}

static ALWAYS_INLINE uint64_t mask_equal(byte_vector a, byte_vector b)
{
#ifdef __AVX512BW__
    return _mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b);
#else
    return mask_high(a == b);
#endif
}

/* As signed bytes, so 0x80 is the least and all non-ASCII bytes are below all ASCII ones. */
static ALWAYS_INLINE uint64_t mask_below(byte_vector a, byte_vector b)
{
#ifdef __AVX512BW__
    return _mm512_cmplt_epi8_mask((__m512i)a, (__m512i)b);
#else
    return mask_high(a < b);
#endif
}

/* `count` is below 64. */
static ALWAYS_INLINE uint64_t mask_first(size_t count)
{
    return ((uint64_t)1 << count) - 1;
}
