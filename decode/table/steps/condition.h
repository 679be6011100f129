/* What follows the selector in where/ and or/: an operator, and what to compare with. */
#pragma once

#include "base/regex.h"
#include "value/scalar.h"

/* A comparison is the set of the orders that it accepts. */
enum relation {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_AT_MOST = RELATION_LESS | RELATION_EQUAL,
    RELATION_UNEQUAL = RELATION_LESS | RELATION_GREATER,
    RELATION_AT_LEAST = RELATION_EQUAL | RELATION_GREATER,
    RELATION_MATCHES = 8,
    RELATION_MISMATCHES = 16,
    RELATION_IS_NULL = 32,
    RELATION_IS_NOT_NULL = 64,
};

struct condition {
    enum relation relation;
    const struct span *literals; /* one value or pattern, or the members of a set */
    size_t literal_count;        /* 0 in a null test, and against another column */
    struct regex *regex;
    const struct scalar_options *options;
};

/* Whether a relation accepts a value that is below (negative), at or above the other. */
static inline bool relation_accepts(enum relation relation, int order)
{
    return relation >> ((order >= 0) + (order > 0)) & 1;
}

static inline bool relation_is_equality(enum relation relation)
{
    return relation == RELATION_EQUAL || relation == RELATION_UNEQUAL;
}

static inline bool relation_is_pattern(enum relation relation)
{
    return relation & (RELATION_MATCHES | RELATION_MISMATCHES);
}

static inline bool relation_is_null_test(enum relation relation)
{
    return relation & (RELATION_IS_NULL | RELATION_IS_NOT_NULL);
}

/* Such a relation holds where its opposite holds for none of the literals. */
static inline bool relation_is_negated(enum relation relation)
{
    return relation == RELATION_UNEQUAL || relation == RELATION_MISMATCHES;
}
