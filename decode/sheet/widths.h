/* Column widths for a worksheet: enough for every number and date, and for text within reason. */
#pragma once

#include "table/table.h"
#include "value/scalar.h"

/* Sets a width in characters for each column of a table with no structs. Reads the rows. */
MUST_CHECK enum status widths_find(struct table *table, const struct scalar_options *options,
                                   uint8_t *widths, struct error *error);
