#include "sheet/cell_value.h"

#include <math.h>

#include "value/rank.h"

/* A cell holds a double, and spreadsheet programs keep this many of its digits. */
#define CELL_DIGITS 15

/* Excel has no subnormal numbers, and the largest doubles overflow when rounded for display. */
#define LEAST_MAGNITUDE 1e-307
#define END_MAGNITUDE 1e308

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

enum cell_kind cell_kind_of(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
        return CELL_KIND_BOOLEAN;
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_FLOAT:
        return CELL_KIND_NUMBER;
    case TYPE_DECIMAL:
        return (uint32_t)type->scale <= CELL_MAX_PLACES ? CELL_KIND_NUMBER : CELL_KIND_TEXT;
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return CELL_KIND_MOMENT;
    default:
        return CELL_KIND_TEXT;
    }
}

bool cell_holds_any(const struct type *type)
{
    return type->kind == TYPE_BOOLEAN ||
           (cell_kind_of(type) == CELL_KIND_NUMBER && type->physical == PHYSICAL_INT32);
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

static enum status hold_exact_numbers(const struct type *type, const void *values, size_t count,
                                      struct arena *arena, bool *held, struct error *error)
{
    static const struct scalar_options defaults;
    uint32_t *sizes = ARENA_ARRAY(arena, uint32_t, count);
    struct span *texts = ARENA_ARRAY(arena, struct span, count);
    if (!sizes || !texts)
        return arena_error(arena, error);
    TRY(scalar_measure(type, &defaults, values, count, arena, sizes, error));
    uint32_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, sizes[i]);
    *held = true;
    if (longest <= CELL_DIGITS)
        return OK;
    TRY(scalar_write(type, &defaults, values, count, arena, texts, error));
    for (size_t i = 0; *held && i < count; i++)
        *held = digits_fit(texts[i], memchr(texts[i].data, '.', texts[i].size) != NULL);
    return OK;
}

/* `scratch` has a byte for each value. */
static bool hold_floats(const struct type *type, const void *values, size_t count, uint8_t *scratch)
{
    if (type->physical != PHYSICAL_DOUBLE) {
        struct rank_range all = rank_limits(type);
        rank_test(type, (struct rank_range){all.low + 1, all.high - 1}, false, values, count,
                  scratch);
        return !memchr(scratch, 0, count);
    }
    bool held = true;
    for (size_t i = 0; i < count; i++) {
        double magnitude = fabs(load_double(values, i));
        held &= (magnitude < END_MAGNITUDE) & ((magnitude >= LEAST_MAGNITUDE) | (magnitude == 0));
    }
    return held;
}

static enum cell_format format_of_float(struct span text)
{
    const uint8_t *end = text.data + text.size;
    bool has_exponent = text.size >= strlen("1e+16") && (end[-5] == 'e' || end[-4] == 'e');
    return has_exponent ? CELL_SCIENTIFIC : CELL_FLOAT;
}

static enum cell_format format_of_duration(struct span text)
{
    const uint8_t *point = memchr(text.data, '.', text.size);
    return CELL_FIXED + (point ? text.data + text.size - point - 1 : 0);
}

void cell_formats_of_numbers(const struct type *type, const struct span *texts, size_t count,
                             uint8_t *formats)
{
    if (!cell_format_needs_text(type)) {
        memset(formats, CELL_FIXED + (type->kind == TYPE_DECIMAL ? type->scale : 0), count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        formats[i] =
            (uint8_t)(type->duration ? format_of_duration(texts[i]) : format_of_float(texts[i]));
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
static ALWAYS_INLINE bool find_serials(struct type type, enum time_unit unit,
                                       const struct time_zone *zone, enum cell_format whole,
                                       const void *values, size_t count, uint8_t *formats,
                                       int64_t *serials)
{
    type.unit = unit;
    bool held = true;
    for (size_t i = 0; i < count; i++) {
        struct instant instant = instant_of_value(&type, values, i);
        serials[i] = 0;
        held &= find_serial(type.kind, zone, instant, &serials[i]);
        formats[i] = (uint8_t)(whole + (instant.nanos != 0));
    }
    return held;
}

bool cell_formats_of_moments(const struct type *type, const struct scalar_options *options,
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

enum status cell_holds(const struct type *type, const struct scalar_options *options,
                       const void *values, size_t count, struct arena *arena, bool *held,
                       struct error *error)
{
    if (cell_kind_of(type) == CELL_KIND_NUMBER && type->kind != TYPE_FLOAT)
        return hold_exact_numbers(type, values, count, arena, held, error);
    struct type serial_type;
    uint8_t *bytes = ARENA_ARRAY(arena, uint8_t, count);
    int64_t *serials = ARENA_ARRAY(arena, int64_t, count);
    if (!bytes || !serials)
        return arena_error(arena, error);
    *held = type->kind == TYPE_FLOAT ? hold_floats(type, values, count, bytes)
                                     : cell_formats_of_moments(type, options, values, count, bytes,
                                                               serials, &serial_type);
    return OK;
}
