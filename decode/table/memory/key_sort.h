/* A radix sort of keys that all differ, and of which none is the start of another. */
#pragma once

#include "base/error.h"
#include "table/table.h"

struct sort_item {
    uint64_t word;      /* the key's first 8 bytes; the sort leaves any of its words here */
    const uint8_t *key; /* with SLACK behind it; not looked at if all words differ */
};

static inline struct sort_item sort_item_of(const uint8_t *key)
{
    return (struct sort_item){__builtin_bswap64(load_u64(key, 0)), key};
}

/*
 * Puts the items that belong in `wanted` there, in order, and the others on the right side of them.
 * It takes as much memory again as the items.
 */
MUST_CHECK enum status key_sort(struct sort_item *items, size_t count, struct row_range wanted,
                                unsigned threads, struct error *error);
