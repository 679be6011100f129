#include "base/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Facts of glibc. */
#define LARGEST_HEAP_BLOCK_BYTES (32 * MIB)
#define DEFAULT_MAPPINGS 65536

static size_t heap_bytes;

/*
 * Huge pages are several times cheaper to touch than small ones, but must be asked for ahead of
 * use. So the heap is stretched over its whole extent, which touches none of it.
 */
static void ask_for_huge_pages(void)
{
    if (!heap_bytes || !mallopt(M_MMAP_MAX, 0))
        return; /* another allocator is in use */
    char *room = malloc(heap_bytes);
    mallopt(M_MMAP_MAX, DEFAULT_MAPPINGS);
    size_t skipped = -(uintptr_t)room % HUGE_PAGE_BYTES;
    if (room)
        madvise(room + skipped, heap_bytes - skipped, MADV_HUGEPAGE);
    free(room);
}

/*
 * By default each thread would get a heap of its own and fill it to the cache's budget, and each
 * page would be mapped and unmapped. Nothing here needs to succeed.
 */
void heap_prepare(size_t most_bytes)
{
    heap_bytes = MIN(most_bytes, GIB) + HEAP_SPARE_BYTES;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, (int)(heap_bytes + HEAP_SPARE_BYTES));
    ask_for_huge_pages();
}

void heap_give_back(void)
{
    malloc_trim(0);
    ask_for_huge_pages();
}
