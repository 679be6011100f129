/* What a view shows for a value, before any dialect's quotes and escapes. Always valid UTF-8. */
#pragma once

#include "value/scalar.h"
#include "value/vector.h"

/* Sets `*texts` to an array with the text of each entry of a vector of any shape. */
MUST_CHECK enum status plain_text_of_entries(const struct vector *vector,
                                             const struct scalar_options *options,
                                             struct arena *arena, struct span **texts,
                                             struct error *error);
