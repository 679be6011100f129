/* Dates and times from ISO 8601 text. */
#include "value/calendar.h"
#include "value/literal.h"
#include "value/reading.h"

#define MAX_YEAR_DIGITS 9
#define MAX_YEAR 999999999

static int64_t read_two_digits(struct cursor *text, int64_t least, int64_t most)
{
    struct cursor field = cursor_over(cursor_take(text, 2));
    int64_t number = read_number(&field, 2, least, most);
    if (!read_all(&field))
        cursor_fail(text);
    return number;
}

static int64_t read_date(struct cursor *text)
{
    int sign = read_sign(text);
    size_t left = text->left;
    struct date date = {.year = sign * read_number(text, MAX_YEAR_DIGITS, 0, MAX_YEAR)};
    /* With fewer digits, 01-02-03 could be meant in any order. */
    if (left - text->left < 4)
        cursor_fail(text);
    read_expect(text, "-");
    date.month = (uint32_t)read_number(text, 2, 1, 12);
    read_expect(text, "-");
    date.day = (uint32_t)read_number(text, 2, 1, 31);
    int64_t days = date_to_days(date);
    if (date_from_days(days).day != date.day)
        cursor_fail(text);
    return days;
}

/* Hours, minutes and perhaps seconds. */
static struct instant read_clock(struct cursor *text, int hour_digits, int64_t most_hours)
{
    struct instant clock = {read_number(text, hour_digits, 0, most_hours) * SECONDS_PER_HOUR, 0};
    read_expect(text, ":");
    clock.seconds += read_two_digits(text, 0, 59) * SECONDS_PER_MINUTE;
    if (read_if(text, ":")) {
        clock.seconds += read_two_digits(text, 0, 59);
        clock.nanos = read_nanos(text);
    }
    return clock;
}

/* Z, +01, +0100, +01:00 or +00:09:21. */
static int32_t read_offset(struct cursor *text)
{
    if (read_if(text, "Zz"))
        return 0;
    if (read_at_digit(text))
        cursor_fail(text);
    int sign = read_sign(text);
    int64_t seconds = read_two_digits(text, 0, 26) * SECONDS_PER_HOUR;
    for (int64_t unit = SECONDS_PER_MINUTE; unit && text->left; unit /= SECONDS_PER_MINUTE) {
        read_if(text, ":");
        seconds += read_two_digits(text, 0, 59) * unit;
    }
    return (int32_t)(sign * seconds);
}

bool literal_parse_moment(struct span text, struct moment *moment)
{
    struct cursor cursor = cursor_over(text);
    *moment = (struct moment){.seconds = read_date(&cursor) * SECONDS_PER_DAY};
    moment->has_clock = read_if(&cursor, "Tt ");
    if (moment->has_clock) {
        struct instant clock = read_clock(&cursor, 2, 23);
        moment->seconds += clock.seconds;
        moment->nanos = clock.nanos;
        moment->has_offset = cursor.left > 0;
    }
    if (moment->has_offset) {
        read_if(&cursor, " ");
        moment->offset = read_offset(&cursor);
    }
    return read_all(&cursor);
}

bool literal_parse_time(struct span text, int64_t *nanos)
{
    struct cursor cursor = cursor_over(text);
    int sign = read_sign(&cursor);
    struct instant clock =
        read_clock(&cursor, 7, INT64_MAX / NANOS_PER_SECOND / SECONDS_PER_HOUR - 1);
    *nanos = sign * (clock.seconds * NANOS_PER_SECOND + clock.nanos);
    return read_all(&cursor);
}
