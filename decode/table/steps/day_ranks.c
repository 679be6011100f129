#include "table/steps/day_ranks.h"

#include "table/steps/lower_bound.h"
#include "value/literal.h"
#include "value/zone.h"

/* The ranks of the seconds from `first` up to `end`. */
static struct rank_range ranks_of_seconds(const struct type *type, int64_t first, int64_t end)
{
    rank_t per_second = NANOS_PER_SECOND / nanos_per_rank(type);
    struct rank_range limits = rank_limits(type);
    if (type->infinities)
        limits = (struct rank_range){-limits.high + 1, limits.high - 1};
    return (struct rank_range){MAX(first * per_second, limits.low),
                               MIN(end * per_second - 1, limits.high)};
}

/* The first second after `low` with another offset; `high` if there is none before that. */
static int64_t find_transition(const struct time_zone *zone, int64_t low, int64_t high)
{
    int32_t offset = zone_offset(zone, low);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (zone_offset(zone, middle) == offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool day_ranks_find(struct span literal, const struct type *type,
                    const struct scalar_options *options, struct rank_range ranges[DAY_RANGES])
{
    struct moment midnight;
    if (type->kind != TYPE_TIMESTAMP || !literal_parse_moment(literal, &midnight) ||
        midnight.has_clock)
        return false;
    int64_t first = midnight.seconds;
    int64_t end = first + SECONDS_PER_DAY;

    const struct time_zone *zone = scalar_zone(type, options);
    int64_t transition = end + SECONDS_PER_DAY;
    int32_t before = 0;
    int32_t after = 0;
    if (zone) {
        before = zone_offset(zone, first - SECONDS_PER_DAY);
        transition = find_transition(zone, first - SECONDS_PER_DAY, transition);
        after = zone_offset(zone, transition);
    }
    ranges[0] = ranks_of_seconds(type, first - before, MIN(end - before, transition));
    ranges[1] = ranks_of_seconds(type, MAX(first - after, transition), end - after);
    return true;
}
