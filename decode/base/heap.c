#include "base/heap.h"

#include <malloc.h>

#define LARGEST_HEAP_BLOCK_BYTES (32 * MIB) /* the most that glibc allows */

/*
 * By default each thread would get a heap of its own and fill it to the cache's budget, and each
 * page would be mapped and unmapped. Nothing here touches memory, or needs to succeed.
 */
void heap_prepare(size_t cache_bytes)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, (int)(MIN(cache_bytes, GIB) + HEAP_SPARE_BYTES));
}

void heap_give_back(void)
{
    malloc_trim(0);
}
