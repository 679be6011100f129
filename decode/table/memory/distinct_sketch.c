#include "table/memory/distinct_sketch.h"

#include <math.h>

/* What the empty registers weigh, given their share of all. */
static double weigh_empty(double share)
{
    double sum = share;
    for (int power = 0; power < 64; power++) {
        share *= share;
        sum += ldexp(share, power);
    }
    return sum;
}

/* Ertl's improved estimator, which needs no table of corrections for small counts. */
double distinct_sketch_estimate(const struct distinct_sketch *sketch)
{
    const double size = sizeof sketch->registers;
    size_t with_value[SKETCH_REST_BITS + 2] = {0};
    for (size_t i = 0; i < sizeof sketch->registers; i++)
        with_value[sketch->registers[i]]++;
    double sum = size * weigh_empty((double)with_value[0] / size);
    for (int value = 1; value < (int)COUNT_OF(with_value); value++)
        sum += ldexp((double)with_value[value], -value);
    return size * size / (2 * M_LN2 * sum);
}
