/* Where a literal falls among the values of a type, whether or not the type can hold it. */
#pragma once

#include "value/rank.h"
#include "value/scalar.h"

/* The first value that is not less than the literal. */
struct lower_bound {
    enum {
        BOUND_EQUAL,   /* the value of `rank`, which equals the literal */
        BOUND_GREATER, /* the value of `rank`, which is more */
        BOUND_NONE,    /* every value is less */
        BOUND_NAN,     /* the literal has no order */
    } kind;
    rank_t rank;
};

/* For a type that has ranks. Text of the wrong kind is ERR_USAGE, with what was expected. */
MUST_CHECK enum status lower_bound_find(struct span literal, const struct type *type,
                                        const struct scalar_options *options,
                                        struct lower_bound *bound, struct error *error);

/* For a date, a time or a timestamp. */
int64_t nanos_per_rank(const struct type *type);
