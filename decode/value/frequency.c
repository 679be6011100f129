#include "value/frequency.h"

#include "value/reading.h"

/* Today's name comes first. */
static const char *const unit_names[][3] = {
    [EVERY_YEAR] = {"Y", "A", "YE"}, [EVERY_QUARTER] = {"Q", "QE"},
    [EVERY_MONTH] = {"M", "ME"},     [EVERY_WEEK] = {"W"},
    [EVERY_BUSINESS_DAY] = {"B"},    [EVERY_DAY] = {"D"},
    [EVERY_HOUR] = {"h", "H"},       [EVERY_MINUTE] = {"min", "T"},
    [EVERY_SECOND] = {"s", "S"},     [EVERY_MILLI] = {"ms", "L"},
    [EVERY_MICRO] = {"us", "U"},     [EVERY_NANO] = {"ns", "N"},
};

/* The suffixes that a unit can have, up to a NULL. */
static const char *const *ends_of(enum frequency_unit unit)
{
    static const char *const months[] = {"-DEC", "-JAN", "-FEB", "-MAR", "-APR", "-MAY", "-JUN",
                                         "-JUL", "-AUG", "-SEP", "-OCT", "-NOV", NULL};
    static const char *const days[] = {"-SUN", "-MON", "-TUE", "-WED",
                                       "-THU", "-FRI", "-SAT", NULL};
    static const char *const none[] = {"", NULL};
    return unit <= EVERY_QUARTER ? months : unit == EVERY_WEEK ? days : none;
}

static bool find_unit(struct span name, struct frequency *frequency)
{
    for (size_t unit = 0; unit < COUNT_OF(unit_names); unit++) {
        for (size_t i = 0; i < COUNT_OF(unit_names[unit]) && unit_names[unit][i]; i++) {
            *frequency = (struct frequency){.unit = (uint8_t)unit};
            if (span_is(name, unit_names[unit][i]))
                return true;
        }
    }
    return false;
}

bool frequency_parse(struct span text, struct frequency *frequency)
{
    struct cursor in = cursor_over(text);
    read_digits(&in);
    struct span name = {in.at, 0};
    for (; in.left && read_peek(&in) != '-'; name.size++)
        cursor_u8(&in);
    if (!find_unit(name, frequency))
        return false;

    struct span end = cursor_rest(&in);
    for (const char *const *ends = ends_of(frequency->unit); ends[frequency->end];
         frequency->end++) {
        if (!end.size || span_is(end, ends[frequency->end]))
            return true;
    }
    return false;
}

void frequency_append(struct frequency frequency, struct buffer *out)
{
    buffer_printf(out, "%s%s", unit_names[frequency.unit][0],
                  ends_of(frequency.unit)[frequency.end]);
}
