/* All Parquet files and lakes beneath a folder as one table, with Hive's partition columns. */
#pragma once

#include "dataset/dataset.h"

/* As dataset_open(). */
MUST_CHECK enum status folder_open(struct cache *cache, struct dataset_address address,
                                   struct table **table, struct error *error);
