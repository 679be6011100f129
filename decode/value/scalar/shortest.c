#include "value/scalar/shortest.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stddef.h>

typedef unsigned __int128 uint128;

#define MIN_POWER (-293)
#define MAX_POWER 324
#define LOG10_OF_FOUR_THIRDS 524031 /* in the units of LOG10_OF_2 */

/* Enough for 5^MAX_POWER, or for 128 bits of 5^MIN_POWER, above two limbs of fraction. */
#define LIMBS 15

/* The first 128 bits of each power of ten, rounded up. */
static uint128 powers[MAX_POWER - MIN_POWER + 1];
static struct shortest_steps steps;
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static int floor_log2_of_power(int power)
{
    return power * 1741647 >> 19;
}

/* The first 128 bits of a number of at least three limbs, plus one if any bit after them is set. */
static uint128 leading_bits(const uint64_t limbs[LIMBS])
{
    size_t top = LIMBS - 1;
    while (!limbs[top])
        top--;
    int shift = __builtin_clzll(limbs[top]);
    uint128 third = (uint128)limbs[top - 2] << shift;
    bool inexact = (uint64_t)third != 0;
    for (size_t i = 0; i < top - 2; i++)
        inexact |= limbs[i] != 0;
    return (((uint128)limbs[top] << 64 | limbs[top - 1]) << shift | third >> 64) + inexact;
}

/* Powers of five have the same bits as powers of ten. */
static void compute_powers(void)
{
    uint64_t rising[LIMBS] = {[2] = 1};
    for (int power = 0; power <= MAX_POWER; power++) {
        powers[power - MIN_POWER] = leading_bits(rising);
        uint128 carry = 0;
        for (size_t i = 0; i < LIMBS; i++, carry >>= 64) {
            carry += (uint128)rising[i] * 5;
            rising[i] = (uint64_t)carry;
        }
    }
    uint64_t falling[LIMBS] = {[LIMBS - 1] = 1};
    for (int power = -1; power >= MIN_POWER; power--) {
        uint128 rest = 0;
        for (size_t i = LIMBS; i--; rest %= 5) {
            rest = rest << 64 | falling[i];
            falling[i] = (uint64_t)(rest / 5);
        }
        powers[power - MIN_POWER] = leading_bits(falling);
    }
}

static void compute_tables(void)
{
    compute_powers();
    const uint128 low_bits = ((uint128)1 << (128 - DBL_MANT_DIG)) - 1;
    for (int i = 0; i < SHORTEST_EXPONENTS; i++) {
        int q = SHORTEST_MIN_EXPONENT + i;
        int power = -(q * LOG10_OF_2 >> LOG10_BITS) - 1;
        uint128 bits = powers[power - MIN_POWER];
        double unit = ldexp(1, q + floor_log2_of_power(power) - 127);
        steps.high[i] = (double)(bits & ~low_bits) * unit;
        steps.low[i] = (double)(bits & low_bits) * unit;
    }
}

const struct shortest_steps *shortest_steps(void)
{
    pthread_once(&tables_once, compute_tables);
    return &steps;
}

/*
 * power * factor / 2^128, made odd if there is a remainder, so that it compares with any even
 * number as the true quotient does. A remainder as small as 2^-64 comes from the rounding of
 * `power` alone: the paper proves that no float leaves one.
 */
static uint64_t multiply_to_odd(uint128 power, uint64_t factor)
{
    uint128 product = (power >> 64) * factor + ((uint128)(uint64_t)power * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

struct shortest shortest_decimal(uint64_t c, int q, bool lopsided)
{
    pthread_once(&tables_once, compute_tables);
    int k = (q * LOG10_OF_2 - (lopsided ? LOG10_OF_FOUR_THIRDS : 0)) >> LOG10_BITS;
    uint128 power = powers[-k - MIN_POWER];
    int shift = q + floor_log2_of_power(-k) + 1;

    /* In quarters of 10^k. Reading rounds a tie to even, so only an even c owns its two ends. */
    uint64_t value = multiply_to_odd(power, 4 * c << shift);
    uint64_t least = multiply_to_odd(power, (4 * c - 2 + lopsided) << shift) + c % 2;
    uint64_t most = multiply_to_odd(power, (4 * c + 2) << shift) - c % 2;

    uint64_t tens = most / 40 * 10;
    if (4 * tens >= least)
        return (struct shortest){tens, k};
    uint64_t below = value / 4;
    uint64_t nearest = below + (value % 4 + below % 2 > 2);
    /* Only the short side of a lopsided interval can miss the nearest. */
    return (struct shortest){nearest + (4 * nearest < least), k};
}
