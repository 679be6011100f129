/* A quick hash for tables and sketches in memory. It is the same in every run. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/span.h"

static inline uint64_t hash_bytes(struct span bytes)
{
    return XXH3_64bits(bytes.data, bytes.size);
}
