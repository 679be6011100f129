/* From a snapshot's live entries to data files, each with the deletes that apply to it. */
#pragma once

#include "dataset/iceberg/manifest.h"
#include "dataset/lake/snapshot.h"

MUST_CHECK enum status plan_data_files(struct lake_reader *reader,
                                       const struct manifests *manifests, struct error *error);
