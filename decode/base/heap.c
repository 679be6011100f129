#include "base/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/waiter.h"

#define HUGE_PAGE_BYTES (2 * MIB)
#define WORKING_BYTES (32 * MIB)
#define LARGEST_HEAP_BLOCK_BYTES (32 * MIB) /* the most that glibc allows */
#define LEAST_MAPPED_CACHE_BYTES                                                                   \
    (128 * MIB) /* below it, mapping ahead would be much of the memory */
#define UNCOUNTED_BYTES (4 * MIB)
#define DEFAULT_MAPPINGS 65536
/* Per huge page's worth: what small pages usually take, and about what decompressing does. */
#define SLOW_HUGE_NS ((uint64_t)1200 * 1000)
#define SLOW_SMALL_NS ((uint64_t)2500 * 1000)
#define SLOW_PIECES 3

static uintptr_t room_start, room_end;
static atomic_uintptr_t mapped_end;
static atomic_uint slow_pieces; /* in a row */

/*
 * By default each thread would get a heap of its own and fill it to the cache's budget, and each
 * page would be mapped and unmapped. Nothing here touches memory, or needs to succeed.
 */
void heap_prepare(size_t cache_bytes)
{
    size_t bytes = MIN(cache_bytes, GIB) + WORKING_BYTES;
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, (int)(bytes + WORKING_BYTES));

    mallopt(M_MMAP_MAX, 0);
    void *room = malloc(bytes);
    mallopt(M_MMAP_MAX, DEFAULT_MAPPINGS);
    room_start = (uintptr_t)room;
    room_end = room && cache_bytes >= LEAST_MAPPED_CACHE_BYTES ? (uintptr_t)room + bytes : 0;
    free(room);
}

/*
 * Huge pages are several times cheaper to touch than small ones, unless the kernel or a hypervisor
 * has to go and find them. So after a few slow ones we try small pages, and after a few more stop.
 */
static bool map_piece(uintptr_t address)
{
    void *piece = (void *)address; // NOLINT(performance-no-int-to-ptr): it names no object yet
    bool huge = slow_pieces < SLOW_PIECES;
    uint64_t started_ns = clock_now_ns();
    if (huge)
        madvise(piece, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    madvise(piece, HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
    if (clock_now_ns() - started_ns < (huge ? SLOW_HUGE_NS : SLOW_SMALL_NS)) {
        slow_pieces = huge ? 0 : SLOW_PIECES;
        return true;
    }
    if (++slow_pieces < 2 * SLOW_PIECES)
        return true;
    slow_pieces = 0;
    return false;
}

bool heap_expect(size_t used, size_t bytes)
{
    if (!room_end || (uintptr_t)sbrk(0) < room_end)
        return true;
    /* A guess: the allocator can tell only by walking every free block. */
    uintptr_t used_end = room_start + used + UNCOUNTED_BYTES;
    uintptr_t first = used_end + -used_end % HUGE_PAGE_BYTES;
    for (;;) {
        uintptr_t seen = mapped_end;
        uintptr_t next = MAX(seen, first);
        if (next + HUGE_PAGE_BYTES > MIN(used_end + bytes + HUGE_PAGE_BYTES, room_end))
            return true;
        if (atomic_compare_exchange_weak(&mapped_end, &seen, next + HUGE_PAGE_BYTES) &&
            !map_piece(next))
            return false;
    }
}
