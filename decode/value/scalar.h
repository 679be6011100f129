/* The text of single values, a batch at a time, before any dialect quotes or escapes it. */
#pragma once

#include "base/arena.h"
#include "value/type.h"

/* Past these a DECIMAL is ERR_LIMIT, as its time grows with the square of its width. */
#define MAX_DECIMAL_BYTES 512 /* without those that only extend the sign: 1,232 digits */
#define MAX_DECIMAL_SCALE 1232

enum binary_format {
    BINARY_ESCAPED,
    BINARY_HEX,
    BINARY_BASE64,
};

/* Zeroed for the defaults. */
struct scalar_options {
    const struct time_zone *zone; /* for all timestamps that are adjusted to UTC */
    enum binary_format binary;
};

/* Folds in the options, for whatever depends on text. */
void scalar_options_add_to_digest(const struct scalar_options *options, struct digest *digest);

/* The zone whose clock the type's values are shown on; NULL if they are shown as stored. */
static inline const struct time_zone *scalar_zone(const struct type *type,
                                                  const struct scalar_options *options)
{
    if (type->kind != TYPE_TIMESTAMP || !type->utc)
        return NULL;
    return options->zone ? options->zone : type->zone;
}

/*
 * Sets cells[i] to the text of value i. The text lies in `arena`, or in `values` itself, with
 * SLACK readable bytes after it. `values` and their bytes must have SLACK behind them too.
 *
 * STRING, JSON_TEXT and BINARY_ESCAPED values come back as their raw bytes: value/escape.h makes
 * them valid text in the same pass that quotes them.
 */
MUST_CHECK enum status scalar_write(const struct type *type, const struct scalar_options *options,
                                    const void *values, size_t count, struct arena *arena,
                                    struct span *cells, struct error *error);

/* Whether scalar_measure() serves this type: it does where lengths are much cheaper than text. */
bool scalar_can_measure(const struct type *type, const struct scalar_options *options);

/* Sets sizes[i] to the length that scalar_write() gives value i. */
MUST_CHECK enum status scalar_measure(const struct type *type, const struct scalar_options *options,
                                      const void *values, size_t count, struct arena *arena,
                                      uint32_t *sizes, struct error *error);
