/* The where/ and or/ steps. */
#pragma once

#include "table/steps/step_text.h"
#include "table/table.h"
#include "value/scalar.h"

/* Parses a condition. On success the table takes over `in->arena`, and leaves it empty. */
MUST_CHECK enum status where_new(struct table *input, struct step_text *in, struct digest id,
                                 const struct scalar_options *options, struct table **table,
                                 struct error *error);

/* The same for or/, whose input must be a where/ or an or/: it adds the rows that pass this one. */
MUST_CHECK enum status or_new(struct table *input, struct step_text *in, struct digest id,
                              const struct scalar_options *options, struct table **table,
                              struct error *error);
