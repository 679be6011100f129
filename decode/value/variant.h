/* VARIANT values, plain or shredded, as compact JSON. */
#pragma once

#include "value/scalar.h"
#include "value/vector.h"

/* Sets cells[i], in `arena`, for each entry of a SHAPE_VARIANT vector. */
MUST_CHECK enum status variant_write(const struct vector *variant,
                                     const struct scalar_options *options, struct arena *arena,
                                     struct span *cells, struct error *error);
