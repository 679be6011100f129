/* The steps that make other rows of a table's. */
#pragma once

#include "table/steps/step_text.h"
#include "table/table.h"
#include "value/scalar.h"

/* Parses a step's argument. It may take over `in->arena`, and then leaves it empty. */
typedef enum status step_new_fn(struct table *input, struct step_text *in, struct digest id,
                                const struct scalar_options *options, struct table **table,
                                struct error *error);

MUST_CHECK step_new_fn each_new, sort_new, count_new, sample_new, summary_new;
