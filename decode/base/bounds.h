/* The stated limits on input. Past one, a file is refused with ERR_LIMIT. See docs/limits.md. */
#pragma once

#include "base/compiler.h"

#define MAX_FOOTER_BYTES (256 * MIB)
#define MAX_COLUMNS 100000
/* Of a schema, so that every level fits a byte; and of the values within a cell. */
#define MAX_NESTING 100
#define MAX_ROWS ((uint64_t)1 << 48)
#define MAX_PAGE_BYTES (512 * MIB) /* as stored, decompressed and decoded */
#define MAX_ROW_BYTES (512 * MIB)  /* the working memory of one row, and its text */
