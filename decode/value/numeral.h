/* Numbers as they are written, with any number of digits and no rounding. */
#pragma once

#include "base/span.h"

/* Its digits, as one integer, times 10^exponent. */
struct numeral {
    bool negative;
    struct span whole;
    struct span fraction;
    int64_t exponent;
};

/* Takes `-12`, `+.5`, `007.` and `1e-05`. The numeral points into `text`. */
bool numeral_parse(struct span text, struct numeral *numeral);

/* Digit `index` from the first that is written; zero past the last. */
unsigned numeral_digit(const struct numeral *numeral, size_t index);

/* Negative, zero or positive as `a` is below, equal to or above `b`. */
int numeral_compare(const struct numeral *a, const struct numeral *b);
