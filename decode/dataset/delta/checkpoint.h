/* Checkpoints and sidecars in Parquet, whose rows are actions. */
#pragma once

#include "dataset/delta/replay.h"
#include "dataset/lake/snapshot.h"

/* Applies all that a reader needs of the file. Its `remove` rows are only tombstones. */
MUST_CHECK enum status checkpoint_replay(struct lake_reader *reader, const struct lake_file *file,
                                         struct replay *replay, struct error *error);
