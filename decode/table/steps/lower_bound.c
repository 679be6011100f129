#include "table/steps/lower_bound.h"

#include "value/literal.h"
#include "value/numeral.h"
#include "value/reading.h"
#include "value/zone.h"

/* The order of a value's printed text against a number. */
static enum status compare_printed(const struct type *type, rank_t rank,
                                   const struct numeral *number, struct arena *scratch, int *order,
                                   struct error *error)
{
    struct ranked_value value = rank_to_value(type, rank);
    struct span text;
    struct numeral printed;
    arena_reset(scratch);
    TRY(scalar_write(type, &(struct scalar_options){0}, value.bytes, 1, scratch, &text, error));
    if (numeral_parse(text, &printed))
        *order = numeral_compare(&printed, number);
    else
        *order = rank < 0 ? -1 : 1; /* an infinity */
    return OK;
}

/*
 * Text rises with rank, so bisection finds the first value that prints as the number or more. It
 * rounds nothing, and makes `fare=8.57` keep just the rows that show 8.57, at any width of float.
 */
static enum status bisect_by_text(const struct type *type, const struct numeral *number,
                                  struct arena *scratch, struct lower_bound *bound,
                                  struct error *error)
{
    struct rank_range range = rank_limits(type);
    int order = 0;
    while (range.low < range.high) {
        rank_t middle = (range.low >> 1) + (range.high >> 1) + (range.low & range.high & 1);
        TRY(compare_printed(type, middle, number, scratch, &order, error));
        if (order < 0)
            range.low = middle + 1;
        else
            range.high = middle;
    }
    TRY(compare_printed(type, range.low, number, scratch, &order, error));
    bound->kind = order < 0 ? BOUND_NONE : order > 0 ? BOUND_GREATER : BOUND_EQUAL;
    bound->rank = range.low;
    return OK;
}

static bool bound_of_named_number(struct span literal, const struct type *type,
                                  struct lower_bound *bound)
{
    bool is_float = type->kind == TYPE_FLOAT;
    struct rank_range limits = rank_limits(type);
    if (text_is_word(literal, "inf") || text_is_word(literal, "+inf"))
        *bound = (struct lower_bound){is_float ? BOUND_EQUAL : BOUND_NONE, limits.high};
    else if (text_is_word(literal, "-inf"))
        *bound = (struct lower_bound){is_float ? BOUND_EQUAL : BOUND_GREATER, limits.low};
    else if (is_float && text_is_word(literal, "nan"))
        *bound = (struct lower_bound){.kind = BOUND_NAN};
    else
        return false;
    return true;
}

static enum status bound_of_number(struct span literal, const struct type *type,
                                   struct lower_bound *bound, struct error *error)
{
    if (bound_of_named_number(literal, type, bound))
        return OK;
    struct numeral number;
    if (!numeral_parse(literal, &number))
        return FAIL(error, ERR_USAGE, "a number%s", type->duration ? " of seconds" : "");
    struct arena scratch = {0};
    enum status status = bisect_by_text(type, &number, &scratch, bound, error);
    arena_release(&scratch);
    return status;
}

int64_t nanos_per_rank(const struct type *type)
{
    if (type->kind == TYPE_DATE)
        return (int64_t)SECONDS_PER_DAY * NANOS_PER_SECOND;
    return type->physical == PHYSICAL_INT96 ? 1 : NANOS_PER_SECOND / unit_per_second(type->unit);
}

static struct lower_bound bound_of_nanos(const struct type *type, rank_t nanos)
{
    int64_t unit = nanos_per_rank(type);
    rank_t rounded_up = nanos / unit + (nanos % unit > 0);
    struct rank_range limits = rank_limits(type);
    if (type->infinities && rounded_up >= limits.high)
        return (struct lower_bound){BOUND_GREATER, limits.high};
    if (type->infinities && rounded_up <= -limits.high)
        return (struct lower_bound){BOUND_GREATER, -limits.high + 1};
    if (rounded_up > limits.high)
        return (struct lower_bound){BOUND_NONE, limits.high};
    if (rounded_up < limits.low)
        return (struct lower_bound){BOUND_GREATER, limits.low};
    return (struct lower_bound){nanos % unit ? BOUND_GREATER : BOUND_EQUAL, rounded_up};
}

/* The first second at which the zone's clocks show `local`, or jump past it. */
static int64_t first_second_at(const struct time_zone *zone, int64_t local)
{
    int64_t by_earlier_offset = local - zone_offset(zone, local - SECONDS_PER_DAY);
    int64_t by_later_offset = local - zone_offset(zone, local + SECONDS_PER_DAY);
    int64_t low = MIN(by_earlier_offset, by_later_offset);
    int64_t high = MAX(by_earlier_offset, by_later_offset);
    if (low + zone_offset(zone, low) >= local)
        return low;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (middle + zone_offset(zone, middle) < local)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct lower_bound bound_of_local_time(const struct type *type, const struct time_zone *zone,
                                              const struct moment *moment)
{
    int64_t seconds = first_second_at(zone, moment->seconds);
    bool skipped = seconds + zone_offset(zone, seconds) != moment->seconds;
    struct lower_bound bound =
        bound_of_nanos(type, (rank_t)seconds * NANOS_PER_SECOND + (skipped ? 0 : moment->nanos));
    if (skipped && bound.kind == BOUND_EQUAL)
        bound.kind = BOUND_GREATER;
    return bound;
}

static bool bound_of_infinity(struct span literal, const struct type *type,
                              struct lower_bound *bound)
{
    struct rank_range limits = rank_limits(type);
    if (text_is_word(literal, "infinity"))
        *bound = (struct lower_bound){type->infinities ? BOUND_EQUAL : BOUND_NONE, limits.high};
    else if (text_is_word(literal, "-infinity"))
        *bound = type->infinities ? (struct lower_bound){BOUND_EQUAL, -limits.high}
                                  : (struct lower_bound){BOUND_GREATER, limits.low};
    else
        return false;
    return true;
}

static enum status bound_of_moment(struct span literal, const struct type *type,
                                   const struct time_zone *zone, struct lower_bound *bound,
                                   struct error *error)
{
    if (bound_of_infinity(literal, type, bound))
        return OK;
    struct moment moment;
    if (!literal_parse_moment(literal, &moment))
        return FAIL(error, ERR_USAGE, "%s",
                    type->kind == TYPE_DATE ? "a date such as 2024-02-29"
                                            : "a timestamp such as 2024-02-29 13:05:09, or a date");
    if (zone && !moment.has_offset)
        *bound = bound_of_local_time(type, zone, &moment);
    else
        *bound = bound_of_nanos(type, (rank_t)(moment.seconds - moment.offset) * NANOS_PER_SECOND +
                                          moment.nanos);
    return OK;
}

/* For a type whose literals can only be its own values. The message shows one of those. */
static enum status bound_of_value(struct span literal, const struct type *type,
                                  struct arena *scratch, struct lower_bound *bound,
                                  struct error *error)
{
    const void *value = NULL;
    enum status status = literal_parse(type, literal, scratch, &value, error);
    if (status == OK)
        *bound = (struct lower_bound){BOUND_EQUAL, rank_of(type, value)};
    if (status != ERR_CORRUPT)
        return status;
    struct ranked_value one = rank_to_value(type, 1);
    struct span example;
    TRY(scalar_write(type, &(struct scalar_options){0}, one.bytes, 1, scratch, &example, error));
    return FAIL(error, ERR_USAGE, "%s such as %.*s",
                type->kind == TYPE_PERIOD ? "a period" : "an interval", SPAN_PRINT(example));
}

enum status lower_bound_find(struct span literal, const struct type *type,
                             const struct scalar_options *options, struct lower_bound *bound,
                             struct error *error)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        *bound = (struct lower_bound){BOUND_EQUAL, text_is_word(literal, "true")};
        return bound->rank || text_is_word(literal, "false")
                   ? OK
                   : FAIL(error, ERR_USAGE, "true or false");
    case TYPE_TIME: {
        int64_t nanos = 0;
        if (!literal_parse_time(literal, &nanos))
            return FAIL(error, ERR_USAGE, "a time such as 13:05:09");
        *bound = bound_of_nanos(type, nanos);
        return OK;
    }
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return bound_of_moment(literal, type, scalar_zone(type, options), bound, error);
    case TYPE_INTERVAL:
    case TYPE_PERIOD: {
        struct arena scratch = {0};
        enum status status = bound_of_value(literal, type, &scratch, bound, error);
        arena_release(&scratch);
        return status;
    }
    default:
        return bound_of_number(literal, type, bound, error);
    }
}
