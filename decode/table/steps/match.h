/* The filter that keeps the rows of one part in which a field passes a predicate. */
#pragma once

#include "table/steps/predicate.h"
#include "table/table.h"

/*
 * `field` is bound to the part; it and the predicate are copied. With `skip`, rows are ruled out
 * unread where they can be. A constant is judged at once, and adds no filter.
 */
MUST_CHECK enum status part_match(struct part *part, const struct field *field,
                                  const struct predicate *predicate, bool skip,
                                  struct error *error);
