/* A table whose columns are selectors over another: the body of select/ and of column files. */
#pragma once

#include "table/steps/selector.h"
#include "table/table.h"

/* What a projection is made of. Start from zero. */
struct projection_plan {
    const struct selector *selectors;
    size_t count;
    const struct scalar_options *options; /* if a selector has a key */
    struct digest id;
    /* The selectors lie in one of these. */
    struct arena arena;
    struct cache_entry *pin;
};

void projection_plan_release(struct projection_plan *plan);

/* `input` must be prepared. Takes over the plan, unless it fails. */
MUST_CHECK enum status projection_new(struct table *input, struct projection_plan *plan,
                                      struct table **table, struct error *error);
