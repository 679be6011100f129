/* The names that parquet.thrift gives to its numbers. Each is "UNKNOWN" for one that it lacks. */
#pragma once

#include "parquet/footer.h"

const char *codec_name(enum codec codec);
const char *encoding_name(enum encoding encoding);
const char *physical_type_name(enum physical_type physical);
