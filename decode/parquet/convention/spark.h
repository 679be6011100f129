/* What Delta Lake, whose schema is Spark's, shares with the convention for Spark's files. */
#pragma once

#include "value/type.h"

/* The type for a name such as "interval day to second". False if it names no interval. */
bool spark_interval_type(struct span name, struct type *type);
