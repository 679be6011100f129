/*
 * The shortest decimal that reads back as a given binary float, by Raffaello Giulietti's method
 * ("The Schubfach way to render doubles").
 *
 * All numbers within half a step of c * 2^q read back as it. Take the k for which
 * 10^k <= 2^q < 10^(k+1). That interval then holds at most one multiple of 10^(k+1), which is the
 * answer if it exists. It also holds at least one multiple of 10^k: otherwise the nearest is.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The q that goes with each of a double's exponent fields, as if all were normal. */
#define SHORTEST_MIN_EXPONENT (-1075)
#define SHORTEST_EXPONENTS 2048

/* k is q * LOG10_OF_2 >> LOG10_BITS. */
#define LOG10_OF_2 1262611
#define LOG10_BITS 22

/* digits * 10^exponent. The digits may end in zeros. */
struct shortest {
    uint64_t digits;
    int exponent;
};

/*
 * For c * 2^q, where c is not 0. `lopsided` says that the next float down is only half a step
 * away, as it is from a power of two.
 */
struct shortest shortest_decimal(uint64_t c, int q, bool lopsided);

/* The step 2^q in units of 10^(k+1), as the sum of two doubles, from the least q up. */
struct shortest_steps {
    double high[SHORTEST_EXPONENTS];
    double low[SHORTEST_EXPONENTS];
};

const struct shortest_steps *shortest_steps(void);
