/* Values that hold a document of their own. scalar_write() calls these, with its contract. */
#pragma once

#include "value/scalar.h"

/* WKB as WKT. */
MUST_CHECK enum status wkt_write(const struct span *values, size_t count, struct arena *arena,
                                 struct span *cells, struct error *error);

/* BSON as compact JSON. */
MUST_CHECK enum status bson_json_write(const struct span *values, size_t count,
                                       const struct scalar_options *options, struct arena *arena,
                                       struct span *cells, struct error *error);
