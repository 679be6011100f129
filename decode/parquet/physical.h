/* Sets of physical types, for tables that say which types an encoding or annotation goes with. */
#pragma once

#include "value/type.h"

enum physical_set {
    ON_BOOLEAN = 1 << PHYSICAL_BOOLEAN,
    ON_INT32 = 1 << PHYSICAL_INT32,
    ON_INT64 = 1 << PHYSICAL_INT64,
    ON_BYTE_ARRAY = 1 << PHYSICAL_BYTE_ARRAY,
    ON_FIXED = 1 << PHYSICAL_FIXED,
    ON_INTEGERS = ON_INT32 | ON_INT64,
    ON_FLOATS = 1 << PHYSICAL_FLOAT | 1 << PHYSICAL_DOUBLE,
    ON_BYTES = ON_BYTE_ARRAY | ON_FIXED,
    ON_ANY = ON_BOOLEAN | ON_INTEGERS | 1 << PHYSICAL_INT96 | ON_FLOATS | ON_BYTES,
};

static inline bool physical_in(enum physical_type physical, unsigned set)
{
    return set >> physical & 1;
}
