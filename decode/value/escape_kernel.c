#include "value/escape_kernel.h"

#include "base/byte_mask.h"

/* A step sees three bytes more than it advances, so every character that starts in it is whole. */
#define STEP_BYTES (MASK_BYTES - 3)

/* An escaping's common cases, in registers. */
struct specials {
    byte_vector prefixed[2];
    byte_vector quoting;
    byte_vector breaks[2];
    uint64_t prefixed_quotes; /* all ones or none */
};

static ALWAYS_INLINE struct specials splat_specials(const struct escaping *escaping)
{
    return (struct specials){
        {bytes_splat(escaping->prefixed[0]), bytes_splat(escaping->prefixed[1])},
        bytes_splat(escaping->quoting),
        {bytes_splat(escaping->breaks[0]), bytes_splat(escaping->breaks[1])},
        escaping->prefixed_quotes ? UINT64_MAX : 0};
}

/* The bytes that need a closer look: controls, all that is not ASCII, and rare special ones. */
static ALWAYS_INLINE uint64_t mask_suspects(byte_vector bytes, const struct escaping *escaping)
{
    uint64_t suspects = mask_below(bytes, bytes_splat(' '));
    for (size_t i = 0; UNLIKELY(i < escaping->other_count); i++)
        suspects |= mask_equal(bytes, bytes_splat(escaping->others[i]));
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
    uint64_t tails = high_below(bytes, 0xc0) & mask_within(size);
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

/* Replaces the chosen bytes of a step by looking each one up. Gives the growth. */
static ALWAYS_INLINE size_t replace(const struct escaping *escaping, const uint8_t *step,
                                    uint64_t chosen, uint8_t *out, uint64_t *quote)
{
    size_t growth = 0;
    if (out)
        bytes_move(out, step);
    for (; chosen; chosen &= chosen - 1) {
        size_t index = (size_t)__builtin_ctzll(chosen);
        uint8_t byte = step[index];
        if (out)
            memcpy(out + growth + index, &escaping->replacements[byte], 8);
        growth += escaping->replacements[byte].size - 1U;
        *quote |= escaping->quotes[byte];
        if (out)
            bytes_move(out + growth + index + 1, step + index + 1);
    }
    return growth;
}

/* The one definition of length and text. Gives the size without quotes; writes if `out` is set. */
static ALWAYS_INLINE size_t escape(const struct escaping *escaping, const struct specials *specials,
                                   struct span cell, uint8_t *out, bool *quoted)
{
    size_t growth = 0;
    uint64_t characters = 0;
    uint64_t quote = escaping->quote_empty & (cell.size == 0);

    for (size_t at = 0; at < cell.size; at += STEP_BYTES) {
        const uint8_t *step = cell.data + at;
        uint8_t *step_out = out ? out + at + growth : NULL;
        size_t size = MIN(cell.size - at, STEP_BYTES);
        byte_vector bytes = bytes_load(step);
        uint64_t suspects = mask_suspects(bytes, escaping);
        uint64_t quoting = mask_equal(bytes, specials->quoting);
        uint64_t prefixed =
            mask_equal(bytes, specials->prefixed[0]) | mask_equal(bytes, specials->prefixed[1]);
        /* Text that needs quotes has special bytes at random, which would foil this shortcut. */
        if (!out && !(quote | ((suspects | quoting | prefixed) & mask_first(size))))
            continue;

        suspects &= mask_first(size);
        prefixed &= mask_first(size) & ~suspects;
        quote |= (quoting & mask_first(size) & ~suspects) | (prefixed & specials->prefixed_quotes);
        /* Line breaks are too common in prose to be looked up. */
        uint64_t breaks =
            suspects & mask_below(bytes, bytes_splat(' ')) &
            (mask_equal(bytes, specials->breaks[0]) | mask_equal(bytes, specials->breaks[1]));
        quote |= breaks;
        suspects &= ~breaks;
        if (suspects & mask_high(bytes)) {
            characters |= mask_characters(bytes, cell.size - at);
            suspects &= ~characters;
            characters >>= STEP_BYTES;
        }
        if (UNLIKELY(suspects)) {
            growth += replace(escaping, step, suspects | prefixed, step_out, &quote);
            continue;
        }
        if (out && !prefixed) {
            bytes_move(step_out, step);
            continue;
        }
        if (out)
            bytes_prefix(step_out, step, size, prefixed, escaping->prefix);
        growth += mask_count(prefixed);
    }
    if (UNLIKELY(escaping->wide_delimiter.size))
        quote |= holds_wide_delimiter(escaping, cell);
    *quoted = (quote != 0) | escaping->quote_always;
    return cell.size + growth;
}

static void measure(const struct escaping *restrict escaping, const struct span *cells,
                    size_t count, uint32_t *restrict sizes)
{
    const struct specials specials = splat_specials(escaping);
    for (size_t i = 0; i < count; i++) {
        bool quoted;
        size_t size = escape(escaping, &specials, cells[i], NULL, &quoted);
        sizes[i] = (uint32_t)(size + 2 * (size_t)quoted * escaping->quote_size);
    }
}

__attribute__((nonnull)) static void write(const struct escaping *restrict escaping,
                                           struct span *cells, const uint32_t *chosen, size_t count,
                                           uint8_t *restrict out)
{
    const struct specials specials = splat_specials(escaping);
    for (size_t i = 0; i < count; i++) {
        /* All quotes are always written; the span takes in those that are needed. */
        const size_t side = ESCAPE_QUOTES_ROOM / 2;
        struct span *cell = &cells[chosen[i]];
        bool quoted;
        size_t size = escape(escaping, &specials, *cell, out + side, &quoted);
        memset(out, '"', side);
        memset(out + side + size, '"', side);
        size_t quotes = (size_t)quoted * escaping->quote_size;
        *cell = (struct span){out + side - quotes, size + 2 * quotes};
        out += size + 2 * side;
    }
}

static void drop_quotes(struct span *cells, size_t count, uint8_t delimiter)
{
    for (struct span *cell = cells; cell < cells + count; cell++) {
        struct span text = {cell->data + 1, cell->size - 2};
        uint64_t found = 0;
        size_t at = 0;
        do {
            byte_vector bytes = bytes_load(text.data + at);
            found =
                (mask_equal(bytes, bytes_splat('"')) | mask_equal(bytes, bytes_splat(delimiter))) &
                mask_within(text.size - at);
            at += MASK_BYTES;
        } while (!found & (at < text.size));
        size_t dropped = !found;
        *cell = (struct span){cell->data + dropped, cell->size - 2 * dropped};
    }
}

KERNEL_DEFINE(escape_kernels) = {measure, write, drop_quotes};
