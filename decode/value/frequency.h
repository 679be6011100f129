/* The length of a pandas Period, which stores how many of them have passed since 1970. */
#pragma once

#include "base/buffer.h"

enum frequency_unit {
    EVERY_YEAR,
    EVERY_QUARTER,
    EVERY_MONTH,
    EVERY_WEEK,
    EVERY_BUSINESS_DAY,
    EVERY_DAY,
    EVERY_HOUR,
    EVERY_MINUTE,
    EVERY_SECOND,
    EVERY_MILLI,
    EVERY_MICRO,
    EVERY_NANO,
};

struct frequency {
    uint8_t unit; /* enum frequency_unit */
    uint8_t end;  /* a year's last month or a week's last day; 0 is December or Sunday */
};

static inline bool frequency_equal(struct frequency a, struct frequency b)
{
    return a.unit == b.unit && a.end == b.end;
}

/* Takes the names of any version of pandas: "M", "A-JUN", "15min". Multiples change no text. */
bool frequency_parse(struct span text, struct frequency *frequency);

/* Appends the name that pandas has for it today. */
void frequency_append(struct frequency frequency, struct buffer *out);
