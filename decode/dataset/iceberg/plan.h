/* From a snapshot's live entries to data files, each with the deletes that apply to it. */
#pragma once

#include "dataset/iceberg/manifest.h"
#include "dataset/lake/snapshot.h"

/*
 * Finds the file at a recorded location. What lay below the table's recorded location is looked
 * for below its folder, so a table can be moved or copied.
 */
MUST_CHECK enum status plan_find_file(struct lake_reader *reader, const json_t *metadata,
                                      const char *location, const struct lake_file **file,
                                      struct error *error);

MUST_CHECK enum status plan_data_files(struct lake_reader *reader,
                                       const struct manifests *manifests, struct error *error);
