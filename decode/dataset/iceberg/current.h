/* Finds the current metadata file of an Iceberg table without the catalog that knows it. */
#pragma once

#include "dataset/iceberg/metadata.h"

/* As metadata_read(). Fails rather than guess between two files that may both be live. */
MUST_CHECK enum status current_metadata_read(struct lake_reader *reader, struct metadata *metadata,
                                             struct error *error);

/* Fails if the table's later metadata files went to another of its subfolders. */
MUST_CHECK enum status current_metadata_check_place(const char *folder, struct error *error);
