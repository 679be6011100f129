/* The time zones that files name. */
#pragma once

#include "value/zone.h"

/*
 * Takes a name of the tz database, or an offset such as +05:30 or GMT-8. Gives NULL for UTC. Each
 * zone is loaded once and lasts as long as the process, so types can point to it and be copied
 * freely. An unknown name is ERR_USAGE.
 */
MUST_CHECK enum status zone_find(struct span name, const struct time_zone **zone,
                                 struct error *error);
