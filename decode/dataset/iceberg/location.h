/* From the locations that an Iceberg table records to its files, wherever it has been moved. */
#pragma once

#include "dataset/lake/snapshot.h"

/*
 * What lay below the table's recorded location is looked for below its folder. Other files must
 * lie below SOURCE: at their recorded path, or where they are if they moved with the table.
 */
MUST_CHECK enum status location_find_file(struct lake_reader *reader, const char *location,
                                          const struct lake_file **file, struct error *error);

/* Equal for all the ways in which engines spell the location of one file. */
struct digest location_identify(const struct snapshot *snapshot, const char *location);
