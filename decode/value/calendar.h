/* The proleptic Gregorian calendar, with a year 0. Days and seconds count from 1970-01-01. */
#pragma once

#include "value/type.h"

#define SECONDS_PER_MINUTE 60
#define SECONDS_PER_HOUR 3600
#define SECONDS_PER_DAY 86400
#define NANOS_PER_SECOND 1000000000
#define NANO_DIGITS 9

/* The calendar repeats after an era, weekdays included. */
#define YEARS_PER_ERA 400
#define DAYS_PER_ERA 146097

/* The sums below count from 0000-03-01, so that a leap day is the last day of its year. */
#define DAYS_FROM_MARCH_OF_YEAR_0 719468
#define JULIAN_DAY_OF_1970 2440588

/* Further from 1970 than any stored value. */
#define INFINITE_SECONDS ((int64_t)1 << 62)

struct date {
    int64_t year;
    uint32_t month; /* from 1 */
    uint32_t day;   /* from 1 */
};

struct instant {
    int64_t seconds;
    uint32_t nanos;
};

/* Division that rounds down, and its remainder, for a positive divisor. */
static inline int64_t floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t floor_modulo(int64_t value, int64_t divisor)
{
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

/* The date that lies `days`, below 2^30, after 0000-03-01. Loops over this can be vectorised. */
static inline struct date date_from_march(uint32_t days)
{
    /* Counted in quarter days, all centuries are equally long, and so are the years in each. */
    uint32_t century = (4 * days + 3) / DAYS_PER_ERA;
    uint32_t quarters = (4 * days + 3) % DAYS_PER_ERA | 3;
    uint32_t year = 100 * century + quarters / 1461;
    uint16_t day_of_year = (uint16_t)(quarters % 1461 / 4);
    /* From March on, each five months have 153 days. Sums in 16 bits make for quicker vectors. */
    uint16_t month = (uint16_t)(5 * day_of_year + 2) / 153;
    uint16_t day = (uint16_t)(day_of_year - (uint16_t)(153 * month + 2) / 5);
    uint32_t past_december = month >= 10;
    return (struct date){year + past_december, month + 3 - 12 * past_december, day + 1};
}

static inline struct date date_from_days(int64_t days)
{
    days += DAYS_FROM_MARCH_OF_YEAR_0;
    struct date date = date_from_march((uint32_t)floor_modulo(days, DAYS_PER_ERA));
    date.year += floor_divide(days, DAYS_PER_ERA) * YEARS_PER_ERA;
    return date;
}

/* The month is 1 to 12. A day past its end runs on into the next. */
static inline int64_t date_to_days(struct date date)
{
    int64_t year = date.year - (date.month < 3);
    int64_t leap_days = floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
    uint32_t day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return 365 * year + leap_days + day_of_year - DAYS_FROM_MARCH_OF_YEAR_0;
}

static inline int64_t unit_per_second(enum time_unit unit)
{
    return unit == UNIT_MILLIS ? 1000 : unit == UNIT_MICROS ? 1000000 : NANOS_PER_SECOND;
}

static inline struct instant instant_from_units(int64_t count, enum time_unit unit)
{
    int64_t per_second = unit_per_second(unit);
    return (struct instant){
        floor_divide(count, per_second),
        (uint32_t)(floor_modulo(count, per_second) * (NANOS_PER_SECOND / per_second)),
    };
}

/* Twelve bytes: nanoseconds since midnight, then a Julian day. Either may be negative. */
static inline struct instant instant_from_int96(const void *bytes)
{
    struct instant instant = instant_from_units(load_i64(bytes, 0), UNIT_NANOS);
    int64_t julian_seconds = (int64_t)load_i32(bytes, 2) * SECONDS_PER_DAY + instant.seconds;
    instant.seconds = julian_seconds - (int64_t)JULIAN_DAY_OF_1970 * SECONDS_PER_DAY;
    if (julian_seconds >= 0)
        return instant;

    /*
     * Spark moves its 64-bit microseconds to the Julian epoch and lets the sum wrap, so its last
     * 6,682 years are stored as a time before its first. Wrap those back, as Spark does.
     */
    __int128 micros = (__int128)instant.seconds * 1000000 + instant.nanos / 1000;
    __int128 julian_micros = (__int128)julian_seconds * 1000000 + instant.nanos / 1000;
    if (micros < INT64_MIN && julian_micros >= INT64_MIN && instant.nanos % 1000 == 0)
        return instant_from_units((int64_t)micros, UNIT_MICROS);
    return instant;
}

/* A day that does not fit 32 bits wraps. */
static inline void instant_to_int96(struct instant instant, uint8_t *bytes)
{
    int64_t days = floor_divide(instant.seconds, SECONDS_PER_DAY);
    int64_t nanos = (instant.seconds - days * SECONDS_PER_DAY) * NANOS_PER_SECOND + instant.nanos;
    int32_t julian_day = (int32_t)(days + JULIAN_DAY_OF_1970);
    memcpy(bytes, &nanos, sizeof nanos);
    memcpy(bytes + sizeof nanos, &julian_day, sizeof julian_day);
}

static inline bool is_infinite(const struct type *type, int64_t count)
{
    int64_t most = type->physical == PHYSICAL_INT32 ? INT32_MAX : INT64_MAX;
    return type->infinities && (count == most || count == -most);
}

/* Value `index` of an array of DATE, TIME or TIMESTAMP. A TIME counts from midnight. */
static inline struct instant instant_of_value(const struct type *type, const void *values,
                                              size_t index)
{
    if (type->physical == PHYSICAL_INT96)
        return instant_from_int96(type_bytes(type, values, index).data);
    int64_t count = type_integer(type, values, index);
    if (UNLIKELY(is_infinite(type, count)))
        return (struct instant){count < 0 ? -INFINITE_SECONDS : INFINITE_SECONDS, 0};
    if (type->kind == TYPE_DATE)
        return (struct instant){count * SECONDS_PER_DAY, 0};
    return instant_from_units(count, type->unit);
}
