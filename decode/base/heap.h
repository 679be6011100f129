/* Settings of the C library's allocator that suit a cache of large, short-lived blocks. */
#pragma once

#include "base/compiler.h"

#define HUGE_PAGE_BYTES (2 * MIB)

/* Free memory up to this much stays in the process, since fresh pages are slow to touch. */
#define HEAP_SPARE_BYTES (32 * MIB)

/* Call once, before any thread starts. */
void heap_prepare(size_t most_bytes);

/*
 * Call it with the end of a new block. Huge pages are slow where the kernel must compact memory for
 * them, or a hypervisor has taken them away. If this finds them so, the heap goes on with small
 * ones.
 */
void heap_grow_past(char *end);

/* Returns all free memory to the kernel. */
void heap_give_back(void);
