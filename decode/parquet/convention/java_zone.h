/* Time zones as Java's programs have them, which is not always as the system has them. */
#pragma once

#include "value/zone.h"

/* As zone_find(), but gives the zone whose history Java has for that name. */
MUST_CHECK enum status java_zone_find(struct span name, const struct time_zone **zone,
                                      struct error *error);

/* Whether that may be another zone than the system's of the same name. */
bool java_zone_is_merged(struct span name);

/* `cities` has the last parts of zones' names, each between spaces. */
bool zone_is_among(struct span name, const char *cities);
