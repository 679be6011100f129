#include "table/memory/distribution.h"

#include <math.h>

typedef unsigned __int128 uint128;

bool distribution_suits(const struct type *type)
{
    return rank_exists(type) && type->kind != TYPE_BOOLEAN &&
           (type->kind != TYPE_FLOAT || type->physical != PHYSICAL_FIXED);
}

struct distribution distribution_of(const struct type *type)
{
    struct rank_range limits = rank_limits(type);
    return (struct distribution){.type = *type, .range = {limits.high, limits.low}};
}

static struct rank_range finite_ranks(const struct type *type)
{
    struct rank_range limits = rank_limits(type);
    if (type->kind == TYPE_FLOAT || type->infinities)
        return (struct rank_range){1 - limits.high, limits.high - 1};
    return limits;
}

void distribution_widen(struct distribution *distribution, const void *values, size_t count)
{
    const struct type type = distribution->type;
    const struct rank_range finite = finite_ranks(&type);
    struct rank_range range = distribution->range;
    for (size_t i = 0, width = type_width(&type); i < count; i++) {
        rank_t rank = rank_of(&type, (const uint8_t *)values + i * width);
        if (UNLIKELY(!rank_is_within(rank, range)) && rank_is_within(rank, finite))
            range = (struct rank_range){MIN(range.low, rank), MAX(range.high, rank)};
    }
    distribution->range = range;
}

static double float_at(const struct type *type, const void *values, size_t index)
{
    return type->physical == PHYSICAL_FLOAT ? load_float(values, index)
                                            : load_double(values, index);
}

static double float_of_rank(const struct type *type, rank_t rank)
{
    return float_at(type, rank_to_value(type, rank).bytes, 0);
}

/* The greatest value goes in the last bin, and a lone value in the first. */
static size_t bin_of(double offset, double span)
{
    return span > 0 ? MIN((size_t)(int64_t)(offset * HISTOGRAM_BINS / span), HISTOGRAM_BINS - 1)
                    : 0;
}

static void add_floats(struct distribution *distribution, const void *values,
                       const uint64_t *weights, size_t count)
{
    const struct type type = distribution->type;
    double low = float_of_rank(&type, distribution->range.low);
    double high = float_of_rank(&type, distribution->range.high);
    /* So that neither the span nor ten times it overflows. */
    double scale = isfinite((high - low) * HISTOGRAM_BINS) ? 1 : 1.0 / 32;
    long double sum = distribution->float_sum;
    for (size_t i = 0; i < count; i++) {
        double value = float_at(&type, values, i);
        sum += weights ? (long double)value * weights[i] : value;
        if (value >= low && value <= high)
            distribution->bins[bin_of(value * scale - low * scale, high * scale - low * scale)] +=
                weights ? weights[i] : 1;
    }
    distribution->float_sum = sum;
}

static double double_of(uint128 number)
{
    return number <= INT64_MAX ? (double)(int64_t)number : (double)number;
}

static void add_ranks(struct distribution *distribution, const void *values,
                      const uint64_t *weights, size_t count)
{
    const struct type type = distribution->type;
    const struct rank_range range = distribution->range;
    double span = double_of((uint128)range.high - (uint128)range.low);
    rank_t low_sum = distribution->sums[0];
    rank_t high_sum = distribution->sums[1];
    for (size_t i = 0, width = type_width(&type); i < count; i++) {
        rank_t rank = rank_of(&type, (const uint8_t *)values + i * width);
        uint64_t weight = weights ? weights[i] : 1;
        low_sum += (rank_t)((uint128)(uint64_t)rank * weight);
        high_sum += (rank_t)(int64_t)(rank >> 64) * (int64_t)weight;
        if (rank_is_within(rank, range))
            distribution->bins[bin_of(double_of((uint128)rank - (uint128)range.low), span)] +=
                weight;
    }
    distribution->sums[0] = (uint64_t)low_sum;
    distribution->sums[1] = high_sum + (low_sum >> 64);
}

void distribution_add(struct distribution *distribution, const void *values,
                      const uint64_t *weights, size_t count)
{
    (distribution->type.kind == TYPE_FLOAT ? add_floats : add_ranks)(distribution, values, weights,
                                                                     count);
    distribution->count += weights ? 0 : count;
    for (size_t i = 0; weights && i < count; i++)
        distribution->count += weights[i];
}

bool distribution_mean(const struct distribution *distribution, double *mean)
{
    const struct type *type = &distribution->type;
    if (!distribution->count || (type->kind != TYPE_FLOAT && type->kind != TYPE_SIGNED &&
                                 type->kind != TYPE_UNSIGNED && type->kind != TYPE_DECIMAL))
        return false;
    long double sum = distribution->float_sum + ldexpl((long double)distribution->sums[1], 64) +
                      (long double)distribution->sums[0];
    int scale = type->kind == TYPE_DECIMAL ? type->scale : 0;
    *mean = (double)(sum / (distribution->count * powl(10, scale)));
    return true;
}

/* The lowest block is for an empty bin alone. */
void distribution_draw(const struct distribution *distribution, struct buffer *out)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint64_t most = 0;
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        most = MAX(most, distribution->bins[i]);
    for (size_t i = 0; most && i < HISTOGRAM_BINS; i++) {
        uint64_t height =
            (uint64_t)(((uint128)distribution->bins[i] * (COUNT_OF(blocks) - 2) + most / 2) / most);
        buffer_append_text(out, blocks[distribution->bins[i] ? 1 + height : 0]);
    }
}
