#include "base/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/waiter.h"

/* Facts of glibc. */
#define LARGEST_HEAP_BLOCK_BYTES (32 * MIB)
#define DEFAULT_MAPPINGS 65536

/* About what as many small pages take. */
#define SLOW_HUGE_PAGE_NS MILLISECOND_NS

static size_t heap_bytes;
static char *_Atomic untouched; /* from here on, the heap is to get huge pages; or NULL */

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
    if (room && madvise(room + skipped, heap_bytes - skipped, MADV_HUGEPAGE) == 0)
        untouched = room + skipped;
    free(room);
}

void heap_grow_past(char *end)
{
    char *before = untouched;
    char *next = end + (HUGE_PAGE_BYTES - (uintptr_t)end % HUGE_PAGE_BYTES);
    if (!before || (uintptr_t)end - (uintptr_t)before > heap_bytes ||
        !atomic_compare_exchange_strong(&untouched, &before, next))
        return;
    uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    madvise(next, 1, MADV_POPULATE_WRITE);
    if (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start > SLOW_HUGE_PAGE_NS) {
        untouched = NULL;
        madvise(before, heap_bytes, MADV_NOHUGEPAGE);
    }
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
