/* The timestamps that are printed with one date. */
#pragma once

#include "value/rank.h"
#include "value/scalar.h"

/* Clocks that are set back over midnight show a day twice. */
#define DAY_RANGES 2

/*
 * Returns false unless the type is a timestamp and the literal is a date alone. Ranges that are not
 * needed are empty.
 */
bool day_ranks_find(struct span literal, const struct type *type,
                    const struct scalar_options *options, struct rank_range ranges[DAY_RANGES]);
