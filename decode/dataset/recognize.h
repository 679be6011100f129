/* Tells Parquet files, partition folders and lakes by their names. */
#pragma once

#include "dataset/dataset.h"
#include "dataset/listing.h"

#define DELTA_LOG_FOLDER "_delta_log"
#define ICEBERG_LOG_FOLDER "metadata"

/* Whether a regular file begins as Parquet does. */
MUST_CHECK enum status recognize_parquet_magic(const char *path, bool *found, struct error *error);

/* Whether the name is that of an Iceberg metadata file. */
bool recognize_metadata_name(const char *name);

/* Whether the name is of the form key=value. */
bool recognize_partition_name(const char *name);
