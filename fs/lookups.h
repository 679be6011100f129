/* From a name to an inode. */
#pragma once

#include "caller.h"

/* Counts one lookup of a child of the caller's inode. `entry` is set only on success. */
MUST_CHECK enum status look_up(struct caller *caller, const char *name,
                               struct fuse_entry_param *entry);
