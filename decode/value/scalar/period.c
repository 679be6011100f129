#include "value/scalar/period.h"

#include <inttypes.h>
#include <stdlib.h>

#include "value/reading.h"
#include "value/scalar/time_text.h"

#define LONGEST_TEXT 48 /* a week, in years of twelve digits */
#define EPOCH_YEAR 1970
#define NANOS_PER_DAY ((int64_t)SECONDS_PER_DAY * NANOS_PER_SECOND)
#define DAYS_AFTER_MONDAY 3 /* 1970 began on a Thursday */

/* Of a day or longer. pandas itself keeps a year in 32 bits. */
#define MOST_PERIODS ((int64_t)1 << 40)

static const struct {
    int64_t nanos;
    int fraction_digits;
} short_units[] = {
    [EVERY_DAY] = {NANOS_PER_DAY, 0},
    [EVERY_HOUR] = {(int64_t)SECONDS_PER_HOUR * NANOS_PER_SECOND, 0},
    [EVERY_MINUTE] = {(int64_t)SECONDS_PER_MINUTE * NANOS_PER_SECOND, 0},
    [EVERY_SECOND] = {NANOS_PER_SECOND, 0},
    [EVERY_MILLI] = {1000000, 3},
    [EVERY_MICRO] = {1000, 6},
    [EVERY_NANO] = {1, 9},
};

/* pandas pads no year. */
static uint8_t *put_year(uint8_t *out, int64_t year)
{
    if (LIKELY(year >= 1000))
        return time_put_number(out, (uint64_t)year, 4);
    *out = '-';
    return time_put_number(out + (year < 0), (uint64_t)labs(year), 1);
}

static uint8_t *put_day(uint8_t *out, int64_t days)
{
    struct date date = date_from_days(days);
    out = time_put_field(put_year(out, date.year), '-', date.month, 2);
    return time_put_field(out, '-', date.day, 2);
}

/* Week 0 ends on that weekday of the last week that starts in 1969. */
static int64_t first_day_of_week_0(struct frequency frequency)
{
    return frequency.end - (DAYS_AFTER_MONDAY + 1) - 6;
}

/* `unit` is a constant in each copy, so that none of them divides by a variable. */
static ALWAYS_INLINE uint8_t *put_short_period(uint8_t *out, enum frequency_unit unit,
                                               int64_t ordinal)
{
    int64_t per_day = NANOS_PER_DAY / short_units[unit].nanos;
    uint64_t nanos = (uint64_t)(floor_modulo(ordinal, per_day) * short_units[unit].nanos);
    uint64_t seconds = nanos / NANOS_PER_SECOND;
    out = put_day(out, floor_divide(ordinal, per_day));
    out = time_put_field(out, ' ', seconds / SECONDS_PER_HOUR, 2);
    out = time_put_field(out, ':', seconds % SECONDS_PER_HOUR / SECONDS_PER_MINUTE, 2);
    if (unit >= EVERY_SECOND)
        out = time_put_field(out, ':', seconds % SECONDS_PER_MINUTE, 2);
    if (unit > EVERY_SECOND)
        out = time_put_field(out, '.', nanos % NANOS_PER_SECOND / (uint64_t)short_units[unit].nanos,
                             short_units[unit].fraction_digits);
    return out;
}

/* A fiscal year is named for the year in which it ends, so its end changes no text. */
static uint8_t *put_period(uint8_t *out, struct frequency frequency, int64_t ordinal)
{
    switch (frequency.unit) {
    case EVERY_YEAR:
        return put_year(out, EPOCH_YEAR + ordinal);
    case EVERY_QUARTER:
        out = put_year(out, EPOCH_YEAR + floor_divide(ordinal, 4));
        return time_put_field(out, 'Q', (uint64_t)floor_modulo(ordinal, 4) + 1, 1);
    case EVERY_MONTH:
        out = put_year(out, EPOCH_YEAR + floor_divide(ordinal, 12));
        return time_put_field(out, '-', (uint64_t)floor_modulo(ordinal, 12) + 1, 2);
    case EVERY_WEEK: {
        int64_t first = first_day_of_week_0(frequency) + 7 * ordinal;
        out = put_day(out, first);
        *out = '/';
        return put_day(out + 1, first + 6);
    }
    case EVERY_BUSINESS_DAY:
        return put_day(out, ordinal + 2 * floor_divide(ordinal + DAYS_AFTER_MONDAY, 5));
    case EVERY_DAY:
        return put_day(out, ordinal);
    case EVERY_HOUR:
        return put_short_period(out, EVERY_HOUR, ordinal);
    case EVERY_MINUTE:
        return put_short_period(out, EVERY_MINUTE, ordinal);
    case EVERY_SECOND:
        return put_short_period(out, EVERY_SECOND, ordinal);
    case EVERY_MILLI:
        return put_short_period(out, EVERY_MILLI, ordinal);
    case EVERY_MICRO:
        return put_short_period(out, EVERY_MICRO, ordinal);
    default:
        return put_short_period(out, EVERY_NANO, ordinal);
    }
}

enum status period_write(const struct scalar_chunk *chunk, struct span *cells)
{
    struct frequency frequency = chunk->type->frequency;
    uint8_t *out = arena_alloc(chunk->arena, chunk->count, LONGEST_TEXT);
    if (!out)
        return arena_error(chunk->arena, chunk->error);
    for (size_t i = 0; i < chunk->count; i++) {
        int64_t ordinal = load_i64(chunk->values, i);
        if (frequency.unit <= EVERY_DAY && (ordinal < -MOST_PERIODS || ordinal > MOST_PERIODS))
            return FAIL(chunk->error, ERR_CORRUPT, "period number %" PRId64 " lies in no calendar",
                        ordinal);
        cells[i] = (struct span){out, (size_t)(put_period(out, frequency, ordinal) - out)};
        out += cells[i].size;
    }
    return OK;
}

/* The number after `separator` if that comes next; else `least`. */
static int64_t read_part(struct cursor *in, const char *separator, int64_t least, int64_t most)
{
    return read_if(in, separator) ? read_number(in, 2, least, most) : least;
}

/* The period that `text` would be, if it is one at all. */
static int64_t guess_ordinal(struct frequency frequency, struct span text)
{
    struct cursor in = cursor_over(text);
    int sign = read_sign(&in);
    struct date date = {.year = sign * read_number(&in, 9, 0, INT32_MAX)};
    int64_t quarter = read_part(&in, "Q", 1, 4);
    date.month = (uint32_t)read_part(&in, "-", 1, 12);
    date.day = (uint32_t)read_part(&in, "-", 1, 31);
    int64_t days = date_to_days(date);
    int64_t seconds = days * SECONDS_PER_DAY + read_part(&in, " ", 0, 23) * SECONDS_PER_HOUR;
    seconds += read_part(&in, ":", 0, 59) * SECONDS_PER_MINUTE;
    seconds += read_part(&in, ":", 0, 59);

    switch (frequency.unit) {
    case EVERY_YEAR:
        return date.year - EPOCH_YEAR;
    case EVERY_QUARTER:
        return (date.year - EPOCH_YEAR) * 4 + quarter - 1;
    case EVERY_MONTH:
        return (date.year - EPOCH_YEAR) * 12 + date.month - 1;
    case EVERY_WEEK:
        return floor_divide(days - first_day_of_week_0(frequency), 7);
    case EVERY_BUSINESS_DAY:
        return days - 2 * floor_divide(days + DAYS_AFTER_MONDAY, 7);
    default:
        return (int64_t)(((__int128)seconds * NANOS_PER_SECOND + read_nanos(&in)) /
                         short_units[frequency.unit].nanos);
    }
}

bool period_parse(struct frequency frequency, struct span text, int64_t *ordinal)
{
    uint8_t printed[LONGEST_TEXT];
    *ordinal = guess_ordinal(frequency, text);
    const uint8_t *end = put_period(printed, frequency, *ordinal);
    return span_equal(text, (struct span){printed, (size_t)(end - printed)});
}
