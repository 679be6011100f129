/* The name that a mistyped one most likely meant. */
#pragma once

#include "value/field.h"

struct nearest {
    const struct field *child; /* NULL if there are no children */
    size_t distance;           /* in bytes to change, letter case aside */
};

struct nearest nearest_child(const struct field *parent, struct span name);
