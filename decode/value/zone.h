/* A time zone from the system's tz database. Immutable once loaded. */
#pragma once

#include "base/digest.h"
#include "base/error.h"

struct time_zone;

/* Reads the file of that name under $TZDIR or /usr/share/zoneinfo. An unknown name is ERR_USAGE. */
MUST_CHECK enum status zone_load(const char *name, struct time_zone **zone, struct error *error);
void zone_free(struct time_zone *zone);

/* Seconds east of UTC at an instant given in seconds since 1970. */
int32_t zone_offset(const struct time_zone *zone, int64_t seconds);

/* Changes when the zone's rules do, so that stored sizes do not outlive them. */
struct digest zone_id(const struct time_zone *zone);
