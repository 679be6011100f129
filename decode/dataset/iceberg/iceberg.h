/* Apache Iceberg: the state of a table at a snapshot, from its metadata and manifests. */
#pragma once

#include "dataset/lake/snapshot.h"

extern const struct lake_format iceberg_format;
