/* A table whose columns are selectors over another: the body of select/ and of column files. */
#pragma once

#include "table/steps/selector.h"
#include "table/table.h"

/* The selectors must outlive the table, or lie in `pin`. */
struct projection_plan {
    const struct selector *selectors;
    size_t count;
    const struct scalar_options *options; /* if a selector has a key */
    struct digest id;
    struct cache_entry *pin;
};

/* `input` must be prepared. Takes over the pin, if there is one, even on failure. */
MUST_CHECK enum status projection_new(struct table *input, struct projection_plan plan,
                                      struct table **table, struct error *error);
