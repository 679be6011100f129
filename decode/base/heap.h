/* Settings of the C library's allocator that suit a cache of large, short-lived blocks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Call once, before any thread starts. Without it, heap_expect() does nothing. */
void heap_prepare(size_t cache_bytes);

/*
 * Says that the cache is about to grow from `used` by `bytes`, which is cheaper to map in one go.
 * False if fresh memory comes so slowly just now that decoding twice beats keeping the result.
 */
bool heap_expect(size_t used, size_t bytes);
