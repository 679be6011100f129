/* Settings of the C library's allocator that suit a cache of large, short-lived blocks. */
#pragma once

#include <stddef.h>

/* Call once, before any thread starts. */
void heap_prepare(size_t cache_bytes);
