/* The inverse of what the views do to a byte array. */
#pragma once

#include "value/scalar.h"

/* Text that is not in the format is ERR_USAGE, with what was expected. */
MUST_CHECK enum status binary_literal_decode(struct span text, enum binary_format format,
                                             struct arena *arena, struct span *bytes,
                                             struct error *error);
