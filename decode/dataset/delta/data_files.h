/* From the log's live `add` actions to data files, with their partitions and deletion vectors. */
#pragma once

#include "dataset/delta/replay.h"
#include "dataset/delta/schema.h"
#include "dataset/lake/snapshot.h"

/* Finds the file that a path in the log names. `base` is as for delta_decode_path(). */
MUST_CHECK enum status delta_find_file(struct lake_reader *reader, const char *base,
                                       struct span uri, const struct lake_file **file,
                                       struct error *error);

MUST_CHECK enum status delta_add_data_files(struct lake_reader *reader, const struct replay *replay,
                                            const struct delta_schema *schema, struct error *error);
