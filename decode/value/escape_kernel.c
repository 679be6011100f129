#include "value/escape_kernel.h"

#include "base/byte_mask.h"

/* A step sees three bytes more than it advances, so every character that starts in it is whole. */
#define STEP_BYTES (MASK_BYTES - 3)

struct specials {
    byte_vector each[ESCAPE_MAX_SPECIALS];
};

static ALWAYS_INLINE struct specials splat_specials(const struct escaping *escaping)
{
    struct specials specials;
    for (size_t i = 0; i < ESCAPE_MAX_SPECIALS; i++)
        specials.each[i] = bytes_splat(escaping->specials[i]);
    return specials;
}

/* Controls, the dialect's special bytes, and all that is not ASCII. */
static ALWAYS_INLINE uint64_t mask_suspects(byte_vector bytes, const struct specials *specials)
{
    uint64_t suspects = mask_below(bytes, bytes_splat(' '));
    for (size_t i = 0; i < ESCAPE_MAX_SPECIALS; i++)
        suspects |= mask_equal(bytes, specials->each[i]);
    return suspects;
}

/* Within the non-ASCII bytes, signed order is the usual order. */
static ALWAYS_INLINE uint64_t high_below(byte_vector bytes, uint8_t limit)
{
    return mask_below(bytes, bytes_splat(limit));
}

/* All bytes of the well-formed multi-byte characters that start in this step (RFC 3629). */
static ALWAYS_INLINE uint64_t mask_characters(byte_vector bytes, size_t size)
{
    uint64_t tails = high_below(bytes, 0xc0) & (size < MASK_BYTES ? mask_first(size) : UINT64_MAX);
    uint64_t next_below_90 = high_below(bytes, 0x90) >> 1;
    uint64_t next_below_a0 = high_below(bytes, 0xa0) >> 1;
    uint64_t overlong = (mask_equal(bytes, bytes_splat(0xe0)) & next_below_a0) |
                        (mask_equal(bytes, bytes_splat(0xf0)) & next_below_90);
    uint64_t surrogate = mask_equal(bytes, bytes_splat(0xed)) & ~next_below_a0;
    uint64_t too_large = mask_equal(bytes, bytes_splat(0xf4)) & ~next_below_90;
    uint64_t leads = high_below(bytes, 0xf5) & ~high_below(bytes, 0xc2) & mask_first(STEP_BYTES) &
                     ~(overlong | surrogate | too_large) & tails >> 1;

    uint64_t below_e0 = high_below(bytes, 0xe0);
    uint64_t below_f0 = high_below(bytes, 0xf0);
    uint64_t of_four = leads & ~below_f0 & tails >> 2 & tails >> 3;
    uint64_t of_three_up = (leads & below_f0 & ~below_e0 & tails >> 2) | of_four;
    uint64_t of_two_up = (leads & below_e0) | of_three_up;
    return of_two_up | of_two_up << 1 | of_three_up << 2 | of_four << 3;
}

static bool holds_wide_delimiter(const struct escaping *escaping, struct span cell)
{
    struct span delimiter = escaping->wide_delimiter;
    return memmem(cell.data, cell.size, delimiter.data, delimiter.size) != NULL;
}

/* The one definition of length and text. Gives the size without quotes; writes if `out` is set. */
static ALWAYS_INLINE size_t escape(const struct escaping *escaping, const struct specials *specials,
                                   struct span cell, uint8_t *out, bool *quoted)
{
    size_t growth = 0;
    uint64_t characters = 0;
    bool quote = escaping->quote_always | (escaping->quote_empty & (cell.size == 0));

    for (size_t at = 0; at < cell.size; at += STEP_BYTES) {
        const uint8_t *step = cell.data + at;
        byte_vector bytes = bytes_load(step);
        uint64_t suspects = mask_suspects(bytes, specials);
        suspects &= mask_first(MIN(cell.size - at, STEP_BYTES));
        if (out)
            memcpy(out + at + growth, step, MASK_BYTES);
        if (LIKELY(!suspects))
            continue;

        if (suspects & mask_high(bytes)) {
            characters |= mask_characters(bytes, cell.size - at);
            suspects &= ~characters;
            characters >>= STEP_BYTES;
        }
        for (; suspects; suspects &= suspects - 1) {
            size_t index = (size_t)__builtin_ctzll(suspects);
            uint8_t byte = step[index];
            if (out)
                memcpy(out + at + growth + index, &escaping->replacements[byte], 8);
            growth += escaping->replacements[byte].size - 1U;
            quote |= escaping->quotes[byte];
            if (out)
                memcpy(out + at + growth + index + 1, step + index + 1, MASK_BYTES);
        }
    }
    if (UNLIKELY(escaping->wide_delimiter.size) && !quote)
        quote = holds_wide_delimiter(escaping, cell);
    *quoted = quote;
    return cell.size + growth;
}

static void measure(const struct escaping *restrict escaping, const struct span *cells,
                    size_t count, uint32_t *restrict sizes)
{
    const struct specials specials = splat_specials(escaping);
    for (size_t i = 0; i < count; i++) {
        bool quoted;
        size_t size = escape(escaping, &specials, cells[i], NULL, &quoted);
        sizes[i] = (uint32_t)(size + 2 * (size_t)quoted);
    }
}

__attribute__((nonnull)) static void write(const struct escaping *restrict escaping,
                                           struct span *cells, const uint32_t *chosen, size_t count,
                                           uint8_t *restrict out)
{
    const struct specials specials = splat_specials(escaping);
    for (size_t i = 0; i < count; i++) {
        /* Both quotes are always written; the span takes them in only if they are needed. */
        bool quoted;
        size_t size = escape(escaping, &specials, cells[chosen[i]], out + 1, &quoted);
        out[0] = out[size + 1] = '"';
        cells[chosen[i]] = (struct span){out + !quoted, size + 2 * (size_t)quoted};
        out += size + 1 + quoted;
    }
}

KERNEL_DEFINE(escape_kernels) = {measure, write};
