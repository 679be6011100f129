/* A POSIX TZ rule such as CET-1CEST,M3.5.0,M10.5.0/3, with which a TZif file covers the future. */
#pragma once

#include "base/span.h"

/* The moment of each year at which the clocks change. */
struct zone_change {
    enum {
        CHANGE_ON_WEEKDAY,    /* M3.5.0 */
        CHANGE_ON_DAY,        /* 59: from 0 */
        CHANGE_ON_COMMON_DAY, /* J60: from 1, never counting 29 February */
    } form;
    int32_t month;
    int32_t week; /* from 1; 5 is the last */
    int32_t day;  /* of the week from Sunday, or of the year */
    int32_t time; /* seconds from that day's midnight, on the clock before the change */
};

struct zone_rule {
    int32_t standard; /* seconds east of UTC */
    bool has_summer;
    int32_t summer;
    struct zone_change to_summer;
    struct zone_change to_standard;
};

bool zone_rule_parse(struct span text, struct zone_rule *rule);

/* In seconds since 1970, given the offset in force before it. */
int64_t zone_change_instant(const struct zone_change *change, int64_t year, int32_t offset);
