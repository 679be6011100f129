#include "value/zone_rule.h"

#include "value/calendar.h"
#include "value/reading.h"

#define DAYS_PER_WEEK 7
#define WEEKDAY_OF_1970 4 /* a Thursday */
#define MAX_HOURS 167
#define FIRST_OF_MARCH 60

static void skip_abbreviation(struct cursor *text)
{
    if (read_if(text, "<")) {
        while (!text->failed && cursor_u8(text) != '>') {
        }
        return;
    }
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    read_expect(text, letters);
    while (read_if(text, letters)) {
    }
}

static int32_t read_seconds(struct cursor *text)
{
    int sign = read_sign(text);
    int64_t seconds = read_number(text, 3, 0, MAX_HOURS) * SECONDS_PER_HOUR;
    if (read_if(text, ":"))
        seconds += read_number(text, 2, 0, 59) * SECONDS_PER_MINUTE;
    if (read_if(text, ":"))
        seconds += read_number(text, 2, 0, 59);
    return (int32_t)(sign * seconds);
}

static struct zone_change read_change(struct cursor *text)
{
    struct zone_change change = {0};
    read_expect(text, ",");
    if (read_if(text, "M")) {
        change.form = CHANGE_ON_WEEKDAY;
        change.month = (int32_t)read_number(text, 2, 1, 12);
        read_expect(text, ".");
        change.week = (int32_t)read_number(text, 1, 1, 5);
        read_expect(text, ".");
        change.day = (int32_t)read_number(text, 1, 0, DAYS_PER_WEEK - 1);
    } else {
        change.form = read_if(text, "J") ? CHANGE_ON_COMMON_DAY : CHANGE_ON_DAY;
        change.day = (int32_t)read_number(text, 3, change.form == CHANGE_ON_COMMON_DAY, 365);
    }
    change.time = read_if(text, "/") ? read_seconds(text) : 2 * SECONDS_PER_HOUR;
    return change;
}

bool zone_rule_parse(struct span text, struct zone_rule *rule)
{
    struct cursor cursor = cursor_over(text);
    skip_abbreviation(&cursor);
    /* POSIX counts westward. */
    *rule = (struct zone_rule){.standard = -read_seconds(&cursor)};
    if (cursor.left) {
        rule->has_summer = true;
        skip_abbreviation(&cursor);
        rule->summer =
            read_peek(&cursor) == ',' ? rule->standard + SECONDS_PER_HOUR : -read_seconds(&cursor);
        rule->to_summer = read_change(&cursor);
        rule->to_standard = read_change(&cursor);
    }
    return read_all(&cursor);
}

static int64_t first_of_month(int64_t year, int32_t month)
{
    return date_to_days((struct date){year + (month - 1) / 12, (uint32_t)(month - 1) % 12 + 1, 1});
}

static int64_t day_of_change(const struct zone_change *change, int64_t year)
{
    if (change->form == CHANGE_ON_DAY)
        return first_of_month(year, 1) + change->day;
    if (change->form == CHANGE_ON_COMMON_DAY)
        return change->day < FIRST_OF_MARCH
                   ? first_of_month(year, 1) + change->day - 1
                   : first_of_month(year, 3) + change->day - FIRST_OF_MARCH;
    int64_t day = first_of_month(year, change->month);
    day += floor_modulo(change->day - WEEKDAY_OF_1970 - day, DAYS_PER_WEEK);
    day += (int64_t)(change->week - 1) * DAYS_PER_WEEK;
    return day < first_of_month(year, change->month + 1) ? day : day - DAYS_PER_WEEK;
}

int64_t zone_change_instant(const struct zone_change *change, int64_t year, int32_t offset)
{
    return day_of_change(change, year) * SECONDS_PER_DAY + change->time - offset;
}
