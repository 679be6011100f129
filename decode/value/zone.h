/* A time zone from the system's tz database. Immutable once loaded. */
#pragma once

#include "base/digest.h"
#include "base/error.h"

#define ZONE_NAME_ROOM 64
#define ZONE_JAVA_HISTORY_START INT64_C(-2208988800) /* 1900-01-01 */

struct time_zone;

/*
 * Reads the file of that name under $TZDIR or /usr/share/zoneinfo. An unknown name is ERR_USAGE;
 * without that folder, every name is ERR_IO.
 */
MUST_CHECK enum status zone_load(const char *name, struct time_zone **zone, struct error *error);
MUST_CHECK enum status zone_new_fixed(const char *name, int32_t offset, struct time_zone **zone,
                                      struct error *error);
void zone_free(struct time_zone *zone);

/* Seconds east of UTC at an instant given in seconds since 1970. */
int32_t zone_offset(const struct time_zone *zone, int64_t seconds);

/* The same by java.util.TimeZone, which has today's standard offset for all before its history. */
int32_t zone_java_offset(const struct time_zone *zone, int64_t seconds);

const char *zone_name(const struct time_zone *zone);

/* Changes when the zone's rules do, so that stored sizes do not outlive them. */
struct digest zone_id(const struct time_zone *zone);
