/* The kernel's table of mounts. */
#pragma once

#include "base/error.h"

struct mount_entry {
    bool found;
    bool is_parquetfs;
    bool allows_others; /* FUSE's allow_other */
};

/* The topmost mount on exactly this real path. It never touches the mount itself. */
MUST_CHECK enum status mounts_find(const char *path, struct mount_entry *entry,
                                   struct error *error);
