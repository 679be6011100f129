/* What another user may do at the source, judged as the kernel judges it. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

struct user {
    uid_t id;
    const gid_t *groups; /* the primary group too */
    size_t group_count;
};

/*
 * Checks the mode and the POSIX ACL of the file that `descriptor` names, which may be O_PATH.
 * `wanted` is R_OK, X_OK or both. A refusal is ERR_DENIED with no system code.
 */
MUST_CHECK enum status access_check(const struct user *user, int descriptor,
                                    const struct stat *facts, int wanted, struct error *error);

/* Refuses a FUSE mount at the real path `folder` that only its owner may enter. */
MUST_CHECK enum status access_check_mount(int descriptor, const char *folder, struct error *error);

static inline enum status access_refuse(struct error *error)
{
    return FAIL(error, ERR_DENIED, "permission denied");
}
