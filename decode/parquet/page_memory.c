#include "parquet/page_memory.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "base/heap.h"

/* An arena would round sizes up, and the cache's budget pays for every byte. */
struct allocation {
    struct allocation *next;
    alignas(16) uint8_t bytes[];
};

struct owned_page {
    struct page page;
    struct allocation *blocks;
    alignas(16) uint8_t bytes[];
};

enum status page_new(size_t size, struct page **page, uint8_t **bytes, struct error *error)
{
    size_t memory = sizeof(struct owned_page) + size + SLACK;
    struct owned_page *owned = malloc(memory);
    if (!owned)
        return error_memory(error);
    heap_grow_past((char *)owned + memory);
    *owned = (struct owned_page){.page.memory = memory};
    *page = &owned->page;
    *bytes = owned->bytes;
    return OK;
}

void *page_alloc(struct page *page, uint64_t count, size_t size, struct error *error)
{
    if (count > MAX_PAGE_BYTES / MAX(size, 1)) {
        error_describe(error, ERR_LIMIT,
                       "the page decodes to %" PRIu64 " bytes, over the limit of %zu MiB",
                       count * size, MAX_PAGE_BYTES / MIB);
        return NULL;
    }
    size_t memory = sizeof(struct allocation) + count * size + SLACK;
    struct allocation *block = malloc(memory);
    if (!block) {
        error_memory(error);
        return NULL;
    }
    struct owned_page *owned = CONTAINER_OF(page, struct owned_page, page);
    block->next = owned->blocks;
    owned->blocks = block;
    page->memory += memory;
    return block->bytes;
}

void page_free(void *page)
{
    struct owned_page *owned = page;
    while (owned && owned->blocks) {
        struct allocation *next = owned->blocks->next;
        free(owned->blocks);
        owned->blocks = next;
    }
    free(owned);
}
