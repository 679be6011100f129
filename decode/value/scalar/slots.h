/*
 * Where kernels put text. Each value's words go to a slot of fixed size, and its cell is the part
 * of the slot that counts, so nothing ever moves by a distance that depends on the value.
 */
#pragma once

#include "value/scalar/chunk.h"
#include "value/scalar/lanes.h"

#define MAX_WORDS 4

/* Room for a chunk's text, rounded up to whole vectors. NULL on failure. */
static inline uint8_t *slots_new(const struct scalar_chunk *chunk, size_t slot_size)
{
    return arena_alloc(chunk->arena, lanes_round_up(chunk->count), slot_size);
}

/* Fills LANES slots with `count` words each. Slots of three or more may have room to spare. */
static ALWAYS_INLINE void slots_store(uint8_t *slots, size_t slot_size, const lanes *words,
                                      int count)
{
    lanes rows[MAX_WORDS];
    if (count == 1) {
        lanes_store(slots, words[0]);
    } else if (count == 2) {
        lanes_zip(words[0], words[1], rows);
        lanes_store(slots, rows[0]);
        lanes_store(slots + sizeof(lanes), rows[1]);
    } else {
        /* Three words go as four: the next slot, or the SLACK, takes the one too many. */
        lanes even[2];
        lanes odd[2];
        lanes_zip(words[0], words[2], even);
        lanes_zip(words[1], words[count - 1], odd);
        lanes_zip(even[0], odd[0], rows);
        lanes_zip(even[1], odd[1], rows + 2);
        const size_t row_size = sizeof(uint64_t[MAX_WORDS]);
        for (size_t i = 0; slot_size == row_size && i < MAX_WORDS; i++)
            lanes_store(slots + i * sizeof(lanes), rows[i]);
        for (size_t i = 0; slot_size != row_size && i < LANES; i++)
            memcpy(slots + i * slot_size, (const uint8_t *)rows + i * row_size, row_size);
    }
}

/* Sets LANES cells, or the `left` that remain, to `size` bytes from `start` in their slots. */
static ALWAYS_INLINE void cells_store(struct span *cells, size_t left, const uint8_t *slots,
                                      size_t slot_size, lanes start, lanes size)
{
    lanes data = (int64_t)(uintptr_t)slots + lanes_index() * (int64_t)slot_size + start;
    lanes spans[2];
    lanes_zip(data, size, spans);
    if (LIKELY(left >= LANES)) {
        lanes_store(cells, spans[0]);
        lanes_store(cells + LANES / 2, spans[1]);
    } else {
        lanes last[2] = {spans[0], spans[1]};
        memcpy(cells, last, left * sizeof *cells);
    }
}

/* Sets LANES sizes, or the `left` that remain. */
static ALWAYS_INLINE void sizes_store(uint32_t *sizes, size_t left, lanes size)
{
    uint32_t last[LANES];
    lanes_store_u32(LIKELY(left >= LANES) ? sizes : last, size);
    if (UNLIKELY(left < LANES))
        memcpy(sizes, last, left * sizeof *sizes);
}
