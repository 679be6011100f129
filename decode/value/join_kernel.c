#include "value/join_kernel.h"

#include "base/byte_mask.h"

#define STRIP_AHEAD_BYTES 512

static ALWAYS_INLINE size_t slot_of(const uint32_t *slots, size_t row)
{
    return slots ? slots[row] : row;
}

static struct column_text describe(const struct span *cells, const uint32_t *slots, size_t rows)
{
    uint64_t bytes = 0;
    size_t longest = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t size = cells[slot_of(slots, row)].size;
        bytes += size;
        longest = MAX(longest, size);
    }
    return (struct column_text){.cells = cells, .slots = slots, .bytes = bytes, .longest = longest};
}

static uint64_t sum_sizes(const uint32_t *sizes, const uint32_t *slots, size_t rows)
{
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += sizes[slot_of(slots, row)];
    return total;
}

static uint64_t sum_short_sizes(const uint8_t *sizes, const uint32_t *slots, size_t rows)
{
    uint64_t total = 0;
    size_t row = 0;
    for (; row + 4 <= rows; row += 4)
        total += (unsigned)sizes[slots[row]] + sizes[slots[row + 1]] + sizes[slots[row + 2]] +
                 sizes[slots[row + 3]];
    for (; row < rows; row++)
        total += sizes[slots[row]];
    return total;
}

/* Bytes [offset, offset + size) of each row's padded cell. `size` is a constant. */
static ALWAYS_INLINE void fill_piece(const struct column_text *column, size_t first_row,
                                     size_t rows, struct grid_column place, size_t offset,
                                     size_t size)
{
    const uint32_t *slots = column->slots;
    const struct span *cells = column->cells;
    const uint8_t *padded = column->padded;
    uint8_t *restrict out = place.first + offset;
    size_t row = first_row, end = first_row + rows;
    if (padded) {
#pragma GCC unroll 4
        for (; row < end; row++, out += place.stride)
            memcpy(out, padded + slots[row] * size, size);
    } else if (place.width == size) {
        for (; row < end; row++, out += place.stride) {
            struct span cell = cells[slot_of(slots, row)];
            bytes_pad(out, cell.data, size, cell.size, place.glue);
        }
    } else {
        for (; row < end; row++, out += place.stride) {
            struct span cell = cells[slot_of(slots, row)];
            size_t skipped = MIN(offset, cell.size);
            bytes_pad(out, cell.data + skipped, size, MIN(cell.size - skipped, size),
                      place.glue & -(cell.size >= offset));
        }
    }
}

static void fill(const struct column_text *column, size_t first_row, size_t rows,
                 const struct grid_column *place)
{
    for (size_t offset = 0; offset < place->width; offset += SLACK) {
#define FILL(size)                                                                                 \
    case size:                                                                                     \
        fill_piece(column, first_row, rows, *place, offset, size);                                 \
        break
        switch (MIN(place->width - offset, SLACK)) {
            FILL(8);
            FILL(16);
            FILL(24);
            FILL(32);
            FILL(40);
            FILL(48);
            FILL(56);
            FILL(64);
        default:
            break;
        }
#undef FILL
    }
}

/*
 * Each store's address depends on all before it, and a CPU may hold loads back until it knows
 * those addresses. So a round loads first, and then stores.
 */
static uint8_t *squeeze(const uint8_t *restrict grid, size_t size, uint8_t *restrict out)
{
#ifdef __AVX512VBMI2__
    enum {
        ROUND = SQUEEZE_BYTES / MASK_BYTES
    };
    for (const uint8_t *end = grid + size; grid < end; grid += SQUEEZE_BYTES) {
        byte_vector bytes[ROUND];
        for (size_t i = 0; i < ROUND; i++)
            bytes[i] = bytes_load(grid + i * MASK_BYTES);
        for (size_t i = 0; i < ROUND; i++)
            out = bytes_compress(out, bytes[i], ~mask_equal(bytes[i], bytes_splat(0)));
    }
#else
    enum {
        ROUND = 8
    };
    for (const uint8_t *end = grid + size; grid < end; grid += (size_t)ROUND * WORD_BYTES) {
        uint64_t words[ROUND];
        for (size_t i = 0; i < ROUND; i++)
            words[i] = load_u64(grid, i);
        for (size_t i = 0; i < ROUND; i++) {
            memcpy(out, &words[i], WORD_BYTES);
            out += words[i] ? WORD_BYTES - (unsigned)__builtin_clzll(words[i]) / 8 : 0;
        }
    }
#endif
    return out;
}

/* What a move writes too much, the next one overwrites. */
static ALWAYS_INLINE uint8_t *put(uint8_t *restrict out, struct span text)
{
    size_t at = 0;
    do {
        bytes_move(out + at, text.data + at);
        at += MASK_BYTES;
    } while (at < text.size);
    return out + text.size;
}

/* Sets bit i of marks[row] if column i has a value there, for up to a word of columns. */
static void mark_values(const struct column_text *columns, size_t count, size_t rows,
                        uint64_t *restrict marks)
{
    for (size_t row = 0; row < rows; row++)
        marks[row] = UINT64_MAX >> (MARKS_PER_WORD - count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *slots = columns[i].slots;
        uint32_t null = columns[i].null_slot;
        for (size_t row = 0, end = columns[i].nulls ? rows : 0; row < end; row++)
            marks[row] ^= (uint64_t)(slots[row] == null) << i;
    }
}

static ALWAYS_INLINE uint8_t *put_all(uint8_t *out, const struct span *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out = put(out, pieces[i]);
    return out;
}

static void copy_rows(const struct column_text *restrict columns, size_t count, size_t rows,
                      const struct blank_row *restrict blank, uint64_t *restrict marks,
                      uint8_t *restrict out)
{
    for (size_t first = 0; first < count; first += MARKS_PER_WORD)
        mark_values(columns + first, MIN(count - first, MARKS_PER_WORD), rows,
                    marks + first / MARKS_PER_WORD * rows);

    /* Pieces are listed before they are copied, so that their cache misses overlap. */
    struct span pieces[4 * MARKS_PER_WORD];
    size_t listed = 0;
    const struct span text = blank->text;
    for (size_t row = 0; row < rows; row++) {
        size_t done = 0;
        for (size_t first = 0; first < count; first += MARKS_PER_WORD) {
            if (listed >= COUNT_OF(pieces) / 2) {
                out = put_all(out, pieces, listed);
                listed = 0;
            }
            for (uint64_t left = marks[first / MARKS_PER_WORD * rows + row]; left;
                 left &= left - 1) {
                size_t i = first + (size_t)__builtin_ctzll(left);
                struct span cell = column_cell(&columns[i], slot_of(columns[i].slots, row));
                __builtin_prefetch(cell.data);
                __builtin_prefetch(cell.data + MASK_BYTES - 1); /* put() reads that far */
                pieces[listed++] = (struct span){text.data + done, blank->edges[2 * i] - done};
                pieces[listed++] = cell;
                done = blank->edges[2 * i + 1];
            }
        }
        pieces[listed++] = (struct span){text.data + done, text.size - done};
    }
    put_all(out, pieces, listed);
}

static void find_starts(const struct column_text *columns, size_t count, size_t rows,
                        uint32_t glue_bytes, uint32_t *restrict starts)
{
    for (size_t row = 0; row < rows + 1; row++)
        starts[row] = (uint32_t)row * glue_bytes;
    for (const struct column_text *column = columns; column < columns + count; column++) {
        const struct span *cells = column->cells;
        const uint32_t *slots = column->slots;
        uint32_t sum = 0;
        for (size_t row = 0; row < rows; row++)
            starts[row + 1] += sum += (uint32_t)cells[slot_of(slots, row)].size;
    }
}

static void enclose(struct span before, struct span after, struct span *restrict cells,
                    size_t count, uint8_t *restrict out)
{
    uint64_t opening = load_u64(before.data, 0), closing = load_u64(after.data, 0);
    for (size_t i = 0; i < count; i++) {
        struct span text = cells[i];
        cells[i] = (struct span){out, before.size + text.size + after.size};
        memcpy(out, &opening, WORD_BYTES);
        out = put(out + before.size, text);
        memcpy(out, &closing, WORD_BYTES);
        out += after.size;
    }
}

/* There are more strips than a CPU can follow by itself, so each is fetched ahead. */
static void interleave(const uint8_t *restrict text, size_t *restrict offsets, size_t count,
                       size_t rows, struct span row_end, uint8_t *restrict out)
{
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < count; i++) {
            const uint8_t *piece = text + offsets[i];
            uint64_t ends = 0;
            size_t size = 0;
            for (; !ends; size += MASK_BYTES) {
                __builtin_prefetch(piece + size + STRIP_AHEAD_BYTES, 0, 2);
                ends = mask_equal(bytes_load(piece + size), bytes_splat(STRIP_END));
                bytes_move(out + size, piece + size);
            }
            size -= MASK_BYTES - (size_t)__builtin_ctzll(ends);
            out += size;
            offsets[i] += size + 1;
        }
        out = put(out, row_end);
    }
}

KERNEL_DEFINE(join_kernels) = {describe,  sum_sizes,   sum_short_sizes, fill,      squeeze,
                               copy_rows, find_starts, enclose,         interleave};
