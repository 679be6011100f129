/* Copying short text where both it and its place have SLACK behind them. */
#pragma once

#include "base/compiler.h"
#include "base/span.h"

#define PADDED_MOVE_BYTES 32

/* Returns the end of the copy. What it writes beyond that, the next copy overwrites. */
static ALWAYS_INLINE uint8_t *padded_copy(uint8_t *restrict out, struct span text)
{
    if (LIKELY(text.size <= PADDED_MOVE_BYTES))
        memcpy(out, text.data, PADDED_MOVE_BYTES);
    else
        memcpy(out, text.data, text.size);
    return out + text.size;
}
