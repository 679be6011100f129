#include "sheet/cell_value.h"

#include "value/calendar.h"
#include "value/zone.h"

/* Excel has no subnormal numbers, and the largest doubles overflow when rounded for display. */
#define FIRST_UNSAFE_EXPONENT "308"

/* Excel believes in 1900-02-29, so programs agree on days only from 1900-03-01 to 9999-12-31. */
#define SERIAL_OF_1970 25569
#define FIRST_SERIAL 61
#define END_SERIAL 2958466

#define MILLIS_PER_SECOND 1000
#define NANOS_PER_MILLI 1000000

/* Enough decimal places of a day to come within a double's own precision. */
#define STAMP_PLACES 12
#define STAMP_UNITS_PER_DAY 1000000000000
#define TIME_PLACES 17
#define TIME_UNITS_PER_DAY 100000000000000000

/*
 * On the days of 1967 to 1972, Calc shows the second before unless the double itself is not below
 * the true time. This many more units, a sixth of a microsecond, see to that.
 */
#define FIRST_NUDGED_SERIAL 24472
#define END_NUDGED_SERIAL 26665
#define NUDGE_UNITS 2

/* A day has 27 times this many milliseconds, and it divides both of those units. */
#define MILLIS_PER_27TH 3200000

enum cell_format cell_format_of_short(const struct type *type)
{
    int32_t places = type->kind == TYPE_DECIMAL ? type->scale : 0;
    return places <= CELL_MAX_PLACES ? CELL_FIXED + places : CELL_SPELT;
}

/* Leading zeros do not count, nor do those that end a fraction: the format brings them back. */
static bool digits_fit(struct span text, bool has_fraction)
{
    size_t end = text.size;
    while (has_fraction && text.data[end - 1] == '0')
        end--;
    size_t digits = 0;
    size_t leading_nines = 0;
    for (size_t i = 0; i < end; i++) {
        uint8_t byte = text.data[i];
        leading_nines += leading_nines == digits && byte == '9';
        digits += byte >= (digits ? '0' : '1');
    }
    /* Calc shows 9999999999999.98 and its like as the next power of ten. */
    if (has_fraction && leading_nines >= CELL_DIGITS - 1)
        return digits < CELL_DIGITS;
    return digits <= CELL_DIGITS;
}

static enum cell_format format_of_float(struct span text)
{
    const uint8_t *end = text.data + text.size;
    if (end[-1] > '9')
        return CELL_SPELT; /* nan, inf */
    if (text.size < strlen("1e+16"))
        return CELL_FLOAT;
    if (end[-5] == 'e')
        return memcmp(end - 3, FIRST_UNSAFE_EXPONENT, 3) < 0 ? CELL_SCIENTIFIC : CELL_SPELT;
    return end[-4] == 'e' ? CELL_SCIENTIFIC : CELL_FLOAT;
}

void cell_formats_of_numbers(const struct type *type, const struct span *texts, size_t count,
                             uint8_t *formats)
{
    if (type->kind == TYPE_FLOAT) {
        for (size_t i = 0; i < count; i++)
            formats[i] = (uint8_t)format_of_float(texts[i]);
        return;
    }
    enum cell_format format = cell_format_of_short(type);
    for (size_t i = 0; i < count; i++) {
        if (type->duration) {
            const uint8_t *point = memchr(texts[i].data, '.', texts[i].size);
            format = CELL_FIXED + (point ? texts[i].data + texts[i].size - point - 1 : 0);
        }
        bool fits = texts[i].size <= CELL_DIGITS || digits_fit(texts[i], format > CELL_FIXED);
        formats[i] = (uint8_t)(fits ? format : CELL_SPELT);
    }
}

/* Rounds up, because Calc shows a time that is a hair too early as the second before. */
static inline int64_t part_of_day(int64_t millis, int64_t units_per_day)
{
    return (millis * (units_per_day / MILLIS_PER_27TH) + 26) / 27;
}

/* Moves to the zone's wall clock. False if that shows the same time twice, as it is put back. */
static bool to_wall_clock(const struct time_zone *zone, int64_t *seconds)
{
    int32_t offset = zone_offset(zone, *seconds);
    int32_t before = zone_offset(zone, *seconds - SECONDS_PER_DAY);
    int32_t other = before != offset ? before : zone_offset(zone, *seconds + SECONDS_PER_DAY);
    *seconds += offset;
    return other == offset || zone_offset(zone, *seconds - other) != other;
}

static inline bool is_in_calendar(int64_t seconds)
{
    return seconds >= (int64_t)(FIRST_SERIAL - SERIAL_OF_1970) * SECONDS_PER_DAY &&
           seconds < (int64_t)(END_SERIAL - SERIAL_OF_1970) * SECONDS_PER_DAY;
}

static inline bool find_serial(enum type_kind kind, const struct time_zone *zone,
                               struct instant instant, int64_t *serial)
{
    int64_t seconds = instant.seconds;
    int64_t millis = instant.nanos / NANOS_PER_MILLI;
    if (instant.nanos % NANOS_PER_MILLI || !is_in_calendar(seconds))
        return false;
    if (kind == TYPE_TIME) {
        if (seconds < 0 || seconds >= SECONDS_PER_DAY)
            return false;
        *serial = part_of_day(seconds * MILLIS_PER_SECOND + millis, TIME_UNITS_PER_DAY);
        return true;
    }
    if (zone && (!to_wall_clock(zone, &seconds) || !is_in_calendar(seconds)))
        return false;
    uint64_t since_day_0 = (uint64_t)(seconds + (int64_t)SERIAL_OF_1970 * SECONDS_PER_DAY);
    int64_t days = (int64_t)(since_day_0 / SECONDS_PER_DAY);
    millis += (int64_t)(since_day_0 % SECONDS_PER_DAY) * MILLIS_PER_SECOND;
    if (kind == TYPE_DATE) {
        *serial = days;
        return true;
    }
    bool nudged = millis && days >= FIRST_NUDGED_SERIAL && days < END_NUDGED_SERIAL;
    *serial = days * STAMP_UNITS_PER_DAY + part_of_day(millis, STAMP_UNITS_PER_DAY) +
              (nudged ? NUDGE_UNITS : 0);
    return true;
}

/* `unit` is a constant in each copy, so that none of them divides by a variable. */
static ALWAYS_INLINE size_t find_serials(struct type type, enum time_unit unit,
                                         const struct time_zone *zone, enum cell_format whole,
                                         const void *values, size_t count, uint8_t *formats,
                                         int64_t *serials)
{
    type.unit = unit;
    size_t spelt = 0;
    for (size_t i = 0; i < count; i++) {
        struct instant instant = instant_of_value(&type, values, i);
        serials[i] = 0;
        bool fits = find_serial(type.kind, zone, instant, &serials[i]);
        formats[i] = (uint8_t)(fits ? whole + (instant.nanos != 0) : CELL_SPELT);
        spelt += !fits;
    }
    return spelt;
}

size_t cell_formats_of_moments(const struct type *type, const struct scalar_options *options,
                               const void *values, size_t count, uint8_t *formats, int64_t *serials,
                               struct type *serial_type)
{
    const struct time_zone *zone = NULL;
    enum cell_format whole = CELL_DATE;
    *serial_type = (struct type){TYPE_DECIMAL, PHYSICAL_INT64, .precision = 19};
    if (type->kind == TYPE_TIME) {
        whole = CELL_TIME;
        serial_type->scale = TIME_PLACES;
    } else if (type->kind == TYPE_TIMESTAMP) {
        zone = scalar_zone(type, options);
        whole = type->utc && !zone ? CELL_UTC_STAMP : CELL_STAMP;
        serial_type->scale = STAMP_PLACES;
    }
    if (type->unit == UNIT_MILLIS)
        return find_serials(*type, UNIT_MILLIS, zone, whole, values, count, formats, serials);
    if (type->unit == UNIT_MICROS)
        return find_serials(*type, UNIT_MICROS, zone, whole, values, count, formats, serials);
    return find_serials(*type, UNIT_NANOS, zone, whole, values, count, formats, serials);
}
