/* Delta Lake: the state of a table at a version, from its transaction log. */
#pragma once

#include "dataset/lake/snapshot.h"

extern const struct lake_format delta_format;
