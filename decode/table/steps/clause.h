/* The argument of where/ and or/. docs/steps.md describes it. */
#pragma once

#include "table/steps/condition.h"
#include "table/steps/selector.h"
#include "table/steps/step_text.h"

/* A row passes if the condition holds for any of the selectors. Start from zero. */
struct clause {
    const struct selector *selectors; /* one, or for `*` all that lead to a single value */
    size_t count;
    struct condition condition;
    struct selector other; /* if it has hops, the column to compare with */
};

/* The clause lies in `in->arena`, but for its regex, which is to be freed whatever the result. */
MUST_CHECK enum status clause_parse(struct step_text *in, const struct field *schema,
                                    const struct scalar_options *options, struct clause *clause,
                                    struct error *error);
