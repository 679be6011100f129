#include "parquet/correction.h"

#include "value/calendar.h"

#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
#define DAYS_FROM_JULIAN_MARCH_OF_YEAR_0 (DAYS_FROM_MARCH_OF_YEAR_0 + 2)
#define DRILL_SHIFT (2 * JULIAN_DAY_OF_1970)

/* The stored values that stay as they are. */
struct spared {
    int64_t least;
    int64_t most;
};

static struct spared find_spared(const struct correction *correction, const struct type *type)
{
    switch (correction->kind) {
    case CORRECT_WIDTH: {
        int64_t count = (int64_t)1 << type->precision;
        int64_t least = type->kind == TYPE_UNSIGNED ? 0 : -count / 2;
        return (struct spared){least, least + count - 1};
    }
    case CORRECT_CALENDAR:
        return (struct spared){type->kind == TYPE_DATE
                                   ? FIRST_GREGORIAN_DAY
                                   : ZONE_JAVA_HISTORY_START * unit_per_second(type->unit),
                               INT64_MAX};
    case CORRECT_DRILL:
        return (struct spared){INT64_MIN, correction->last_true_day};
    default:
        return (struct spared){INT64_MIN, INT64_MAX};
    }
}

bool correction_spares(const struct correction *correction, const struct type *type,
                       struct span min, struct span max)
{
    struct spared spared = find_spared(correction, type);
    int64_t low = type_integer(type, min.data, 0);
    int64_t high = type_integer(type, max.data, 0);
    return spared.least <= low && low <= high && high <= spared.most;
}

static void store_i32(uint8_t *values, size_t index, int64_t value)
{
    memcpy(values + index * sizeof(int32_t), &(int32_t){(int32_t)value}, sizeof(int32_t));
}

static void narrow(struct spared range, uint8_t *values, size_t count)
{
    uint32_t least = (uint32_t)range.least;
    uint32_t mask = (uint32_t)(range.most - range.least);
    for (size_t i = 0; i < count; i++)
        store_i32(values, i, ((load_u32(values, i) - least) & mask) + least);
}

/* The days to add, to get the Gregorian day that has the date which Java gives this one. */
static int64_t calendar_shift(int64_t days)
{
    if (days >= FIRST_GREGORIAN_DAY)
        return 0;
    int64_t year = floor_divide(4 * (days + DAYS_FROM_JULIAN_MARCH_OF_YEAR_0) + 3, 4 * 365 + 1);
    return 2 - floor_divide(year, 100) + floor_divide(year, 400);
}

/* The seconds to add to a time before 1900, so that the zone's clock shows what java.util's did. */
static int64_t clock_shift(const struct correction *correction, int64_t seconds)
{
    const struct time_zone *zone = correction->zone;
    int64_t local = seconds + correction->java_offset;
    local += calendar_shift(floor_divide(local, SECONDS_PER_DAY)) * SECONDS_PER_DAY;
    if (!zone)
        return local - correction->java_offset - seconds;
    /* Spark takes a time that occurs twice as the later, and one that is skipped as before. */
    int32_t offset = zone_offset(zone, local + SECONDS_PER_DAY);
    if (zone_offset(zone, local - offset) != offset)
        offset = zone_offset(zone, local - SECONDS_PER_DAY);
    return local - offset - seconds;
}

/* These two return whether any value was from before 1900. */
static bool rebase_int96(const struct correction *correction, uint8_t *values, size_t count)
{
    const int32_t first_spared = JULIAN_DAY_OF_1970 + ZONE_JAVA_HISTORY_START / SECONDS_PER_DAY;
    bool found = false;
    for (uint8_t *value = values; value < values + count * INT96_SIZE; value += INT96_SIZE) {
        if (LIKELY(load_i32(value, 2) >= first_spared))
            continue;
        struct instant instant = instant_from_int96(value);
        if (instant.seconds >= ZONE_JAVA_HISTORY_START)
            continue; /* a far date that Spark has wrapped */
        instant.seconds += clock_shift(correction, instant.seconds);
        instant_to_int96(instant, value);
        found = true;
    }
    return found;
}

static bool rebase_int64(const struct correction *correction, enum time_unit unit, uint8_t *values,
                         size_t count)
{
    int64_t per_second = unit_per_second(unit);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        int64_t value = load_i64(values, i);
        if (LIKELY(value >= ZONE_JAVA_HISTORY_START * per_second))
            continue;
        /* At the very start of the range it wraps, as it does in Spark. */
        (void)__builtin_add_overflow(
            value, clock_shift(correction, floor_divide(value, per_second)) * per_second, &value);
        memcpy(values + i * sizeof value, &value, sizeof value);
        found = true;
    }
    return found;
}

static void correct_dates(struct spared spared, uint8_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t days = load_i32(values, i);
        if (UNLIKELY(days < spared.least))
            store_i32(values, i, days + calendar_shift(days));
        else if (days > spared.most)
            store_i32(values, i, days - (int64_t)DRILL_SHIFT);
    }
}

enum status correction_apply(const struct correction *correction, const struct type *type,
                             uint8_t *values, size_t count, struct error *error)
{
    if (correction->kind == CORRECT_NOTHING)
        return OK;
    bool rebased = false;
    if (correction->kind == CORRECT_WIDTH)
        narrow(find_spared(correction, type), values, count);
    else if (type->kind == TYPE_DATE)
        correct_dates(find_spared(correction, type), values, count);
    else if (type->physical == PHYSICAL_INT96)
        rebased = rebase_int96(correction, values, count);
    else
        rebased = rebase_int64(correction, type->unit, values, count);
    return rebased && correction->refusal ? FAIL(error, ERR_UNSUPPORTED, "%s", correction->refusal)
                                          : OK;
}
