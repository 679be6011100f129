/* Where a literal falls among the values of a type, whether or not the type can hold it. */
#pragma once

#include "value/rank.h"
#include "value/scalar.h"

struct placing {
    enum {
        PLACED_AT,     /* it is the value of `rank` */
        PLACED_BELOW,  /* it is less than that value, and more than any before */
        PLACED_BEYOND, /* it is more than every value */
        PLACED_APART,  /* it is NaN */
    } how;
    rank_t rank;
};

/* For a type that has ranks. Text of the wrong kind is ERR_USAGE, with what was expected. */
MUST_CHECK enum status place_literal(struct span literal, const struct type *type,
                                     const struct scalar_options *options, struct placing *placing,
                                     struct error *error);
