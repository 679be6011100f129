/* How a page owns its memory, for the code that builds one. */
#pragma once

#include "parquet/page.h"

/* A zeroed page, and in the same allocation `size` unset bytes with SLACK behind them. */
MUST_CHECK enum status page_new(size_t size, struct page **page, uint8_t **bytes,
                                struct error *error);

/*
 * Unset memory that goes with the page, aligned to 16 and with SLACK behind it. NULL, with `error`
 * filled in, if it cannot be had or is more than MAX_PAGE_BYTES.
 */
void *page_alloc(struct page *page, uint64_t count, size_t size, struct error *error);
