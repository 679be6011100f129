/* The filter that keeps the rows of one part that pass any of some terms. */
#pragma once

#include "table/steps/predicate.h"
#include "table/table.h"

/* A test of one field. */
struct term {
    struct field field;
    size_t depth;               /* how many lists deep its values are; any of them may pass */
    struct predicate predicate; /* for those values */
    const struct field *other;  /* if set, what they are compared with in place of literals */
};

/*
 * The terms are bound to the part, and must last as long. Constants are tested at once, so there
 * may be no filter to add.
 */
MUST_CHECK enum status where_filter_add(struct part *part, const struct term *terms, size_t count,
                                        struct error *error);
