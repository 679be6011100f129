/* The where/ step. */
#pragma once

#include "table/steps/step_text.h"
#include "table/table.h"
#include "value/scalar.h"

/* Parses a condition. On success the table takes over `in->arena`, and leaves it empty. */
MUST_CHECK enum status where_new(struct table *input, struct step_text *in, struct digest id,
                                 const struct scalar_options *options, struct table **table,
                                 struct error *error);
