/* The text of a pandas Period, as pandas prints it, and its inverse. */
#pragma once

#include "value/scalar/chunk.h"

MUST_CHECK enum status period_write(const struct scalar_chunk *chunk, struct span *cells);

/* Takes only what period_write() gives. */
bool period_parse(struct frequency frequency, struct span text, int64_t *ordinal);
