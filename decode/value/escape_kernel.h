/* The loops of value/escape.h. */
#pragma once

#include "base/cpu.h"
#include "value/escape.h"

#define ESCAPE_QUOTES_ROOM 4

struct escape_kernels {
    void (*measure)(const struct escaping *escaping, const struct span *cells, size_t count,
                    uint32_t *sizes);
    /* Rewrites the chosen cells into `out`, which needs their sizes, that room each, and SLACK. */
    void (*write)(const struct escaping *escaping, struct span *cells, const uint32_t *chosen,
                  size_t count, uint8_t *out);
    void (*drop_quotes)(struct span *cells, size_t count, uint8_t delimiter);
};
KERNEL_DECLARE(escape_kernels);
