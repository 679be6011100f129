/* The tree as a FUSE filesystem. */
#pragma once

#include "fs/tree/tree.h"

struct mount_options {
    const char *source;
    const char *mount_point;
    const char *fuse; /* options for libfuse, each with a comma before it */
    bool allow_other;
    bool size_first;
    bool foreground;
};

/*
 * Mounts, and serves until it is unmounted or told to stop. Unless it stays in the foreground,
 * the calling process exits once the mount stands, and a child returns from here.
 */
MUST_CHECK enum status mount_serve(const struct mount_options *options,
                                   const struct tree_options *tree_options, struct error *error);
