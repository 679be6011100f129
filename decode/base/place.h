/*
 * Real files, found one name at a time. realpath() will not do: it cannot check another user's
 * rights on the way, and it would deadlock on a link that leads into our own mount.
 */
#pragma once

#include <limits.h>

#include "base/access.h"

struct place {
    char path[PATH_MAX]; /* absolute and free of links */
    struct file_facts facts;
};

struct place_query {
    const char *path;        /* absolute */
    bool in_real_folder;     /* only the last name may be a link */
    const struct user *user; /* must be able to follow the path; may be NULL */
    int wanted;              /* the rights that `user` needs at its end, or 0 */
};

/* Our own mount point, by its real path: it counts as missing. Call before any thread starts. */
void place_shun(const char *mount_point);
bool place_is_shunned(const char *path);

/* Messages do not name the path. A missing file has the system code ENOENT. */
MUST_CHECK enum status place_find(const struct place_query *query, struct place *place,
                                  struct error *error);

/* Writes "folder/name". */
MUST_CHECK enum status place_join(const char *folder, const char *name, char path[PATH_MAX],
                                  struct error *error);
