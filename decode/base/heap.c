#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/compiler.h"

#define HUGE_PAGE_BYTES (2 * MIB)
#define SMALL_PAGE_BYTES (24 * MIB)
#define WORKING_BYTES (32 * MIB)
#define LARGEST_HEAP_BLOCK_BYTES (32 * MIB) /* the most that glibc allows */
#define DEFAULT_MAPPINGS 65536

/*
 * By default each thread would get a heap of its own and fill it to the cache's budget, and each
 * page would be mapped and unmapped. Even in one heap, first touches cost as much as decompressing,
 * unless they come in huge pages. Nothing here touches memory, or needs to succeed.
 */
void heap_prepare(size_t cache_bytes)
{
    size_t bytes = MIN(cache_bytes, GIB) + WORKING_BYTES;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, (int)(bytes + WORKING_BYTES));

    mallopt(M_MMAP_MAX, 0);
    uint8_t *room = malloc(bytes);
    mallopt(M_MMAP_MAX, DEFAULT_MAPPINGS);
    /* Streaming and small jobs reuse the start of the heap, and gain nothing there. */
    if (room && bytes > SMALL_PAGE_BYTES + HUGE_PAGE_BYTES)
        madvise(room + SMALL_PAGE_BYTES + -(uintptr_t)room % HUGE_PAGE_BYTES,
                bytes - SMALL_PAGE_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    free(room);
}
