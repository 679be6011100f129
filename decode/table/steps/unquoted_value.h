/* Values that look like more than a text: `Paris,Oslo`, `1&b=2`, `null`, or a column's name. */
#pragma once

#include "table/steps/condition.h"
#include "table/steps/selector.h"
#include "table/steps/step_text.h"

#define OPERATOR_BYTES "=!<>~"

/* The clause that a value stands in. */
struct unquoted_context {
    const struct field *schema;
    const struct selector *column; /* NULL for `*` */
    enum relation relation;
    size_t selector_end; /* bytes of the step's text */
    size_t operator_end;
};

/* `value` lies in the step's text. If it is ambiguous, the mistake shows each way to write it. */
MUST_CHECK enum status unquoted_value_check(const struct step_text *in,
                                            const struct unquoted_context *context,
                                            struct span value, struct error *error);
