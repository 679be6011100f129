/*
 * The per-CPU primitives beneath the byte kernels: from a vector of bytes to a bit for each, and
 * moves steered by such bits. Compilers do not find these instructions by themselves.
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

/* Unlike memcpy(), this allows the bytes that it moves in excess to overlap. */
static ALWAYS_INLINE void bytes_move(uint8_t *out, const uint8_t *data)
{
    byte_vector bytes = bytes_load(data);
    memcpy(out, &bytes, sizeof bytes);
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

static ALWAYS_INLINE size_t mask_count(uint64_t mask)
{
#if defined(__x86_64__) && !defined(__POPCNT__)
    /* The builtin would be a call, and a mask has only 16 bits here. */
    mask -= mask >> 1 & 0x5555;
    mask = (mask & 0x3333) + (mask >> 2 & 0x3333);
    mask = (mask + (mask >> 4)) & 0x0f0f;
    return (mask + (mask >> 8)) & 0x1f;
#else
    return (size_t)__builtin_popcountll(mask);
#endif
}

/* The bytes of a vector that count, where `left` bytes remain. */
static ALWAYS_INLINE uint64_t mask_within(size_t left)
{
    return left < MASK_BYTES ? mask_first(left) : UINT64_MAX >> (64 - MASK_BYTES);
}

/*
 * Stores `size` bytes, a constant multiple of 8 up to SLACK: the first `count` of `data`, then
 * `next` if there is room, then zeros. `count` is at most `size`.
 */
static ALWAYS_INLINE void bytes_pad(uint8_t *restrict out, const uint8_t *restrict data,
                                    size_t size, size_t count, uint8_t next)
{
#ifdef __AVX512BW__
    uint64_t kept = _bzhi_u64(UINT64_MAX, (unsigned)count);
    if (size <= 32) {
        __m256i tail = _mm256_maskz_set1_epi8((uint32_t)(kept + 1), (char)next);
        __m256i bytes =
            _mm256_mask_mov_epi8(tail, (uint32_t)kept, _mm256_loadu_si256((const void *)data));
        _mm256_mask_storeu_epi64(out, (uint8_t)mask_first(size / 8), bytes);
    } else {
        __m512i tail = _mm512_maskz_set1_epi8(kept + 1, (char)next);
        __m512i bytes = _mm512_mask_mov_epi8(tail, kept, _mm512_loadu_si512(data));
        _mm512_mask_storeu_epi64(out, (uint8_t)mask_first(size / 8), bytes);
    }
#else
    /* From place SLACK - count on, these are the masks for the data and for the next byte. */
    static const uint8_t before[3 * SLACK] = {[0 ... SLACK - 1] = 0xff};
    static const uint8_t after[3 * SLACK] = {[SLACK] = 0xff};
    for (size_t at = 0; at < size; at += 16) {
        typedef uint8_t piece __attribute__((vector_size(16), aligned(1), may_alias));
        piece bytes = (*(const piece *)&data[at] & *(const piece *)&before[SLACK - count + at]) |
                      (next & *(const piece *)&after[SLACK - count + at]);
        memcpy(out + at, &bytes, MIN(size - at, sizeof bytes));
    }
#endif
}

#ifdef __AVX512VBMI2__
/* Stores the bytes that `keep` picks, and returns their end. It writes a whole vector. */
static ALWAYS_INLINE uint8_t *bytes_compress(uint8_t *out, byte_vector bytes, uint64_t keep)
{
    _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(keep, (__m512i)bytes));
    return out + mask_count(keep);
}
#endif

/*
 * Copies the first `count` bytes at `data`, with `prefix` before each one that `marked` picks.
 * It writes up to a vector beyond them.
 */
static ALWAYS_INLINE void bytes_prefix(uint8_t *out, const uint8_t *data, size_t count,
                                       uint64_t marked, uint8_t prefix)
{
#ifdef __AVX512VBMI2__
    /* Gives every byte a prefix, and drops those that are not wanted. */
    const uint64_t prefixes = 0x5555555555555555;
    const size_t half = MASK_BYTES / 2;
    for (size_t at = 0; at < MASK_BYTES; at += half, marked >>= half) {
        __m512i wide = _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)(data + at)));
        __m512i pairs = _mm512_slli_epi16(wide, 8) | _mm512_set1_epi16(prefix);
        uint64_t live = _bzhi_u64(UINT64_MAX, 2 * (unsigned)(count - MIN(count, at)));
        out = bytes_compress(out, (byte_vector)pairs,
                             (_pdep_u64(marked, prefixes) | ~prefixes) & live);
    }
#else
    (void)count;
    bytes_move(out, data);
    for (; marked; marked &= marked - 1) {
        size_t index = (size_t)__builtin_ctzll(marked);
        out[index] = prefix;
        bytes_move(++out + index, data + index);
    }
#endif
}
