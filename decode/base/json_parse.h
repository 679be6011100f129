/* JSON documents through jansson, made safe against allocations that fail. */
#pragma once

#include <jansson.h>

#include "base/cursor.h"
#include "base/error.h"

/*
 * Parses a document at the cursor and moves past it. `flags` are jansson's. The caller owns
 * `*json`. Text that is not JSON is ERR_CORRUPT.
 */
MUST_CHECK enum status json_parse(struct cursor *in, size_t flags, json_t **json,
                                  struct error *error);

/* A string's bytes; empty, with NULL data, for any other value. */
static inline struct span json_span(const json_t *value)
{
    const uint8_t *data = (const uint8_t *)json_string_value(value);
    return (struct span){data, data ? json_string_length(value) : 0};
}
