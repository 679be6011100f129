/* The stated limits on data sets. Past one, a table is refused with ERR_LIMIT. */
#pragma once

#include <stdint.h>

#include "base/bounds.h"
#include "base/error.h"

#define MAX_DATASET_FILES 2000000 /* files and folders of one table */
#define MAX_FOLDER_DEPTH 200
#define MAX_PARTITION_COLUMNS 1000
#define MAX_LOG_BYTES (512 * MIB)    /* a commit, metadata file, manifest or vector, unpacked */
#define MAX_SNAPSHOT_BYTES (4 * GIB) /* what a lake's log says of one version */
#define MAX_DELETE_ROWS 100000000    /* of one kind, in one partition's delete files */
#define MAX_DELETED_POSITION ((uint64_t)UINT32_MAX) /* rows of a data file that has deletes */

static inline enum status fail_too_many_files(const char *where, struct error *error)
{
    return FAIL(error, ERR_LIMIT, "%s: the table has more than the limit of %d files", where,
                MAX_DATASET_FILES);
}
