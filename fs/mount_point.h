/* The folder to mount on. */
#pragma once

#include <limits.h>

#include "base/error.h"

/* Finds its real path, clears it of a parquetfs that has died, and checks that it can be used. */
MUST_CHECK enum status mount_point_prepare(const char *given, char path[PATH_MAX],
                                           struct error *error);

/* Unmounts lazily, because a shell may still stand in it. */
MUST_CHECK enum status mount_point_detach(const char *path, struct error *error);

/* Refuses a mount point that would cover the source, which is given by its real path. */
MUST_CHECK enum status mount_point_check_source(const char *path, const char *source,
                                                struct error *error);
