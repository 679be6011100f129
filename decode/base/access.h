/* What another user may do at the source, judged as the kernel judges it. */
#pragma once

#include <stdint.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_facts.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"
#define MAX_ACL_ENTRIES 1000

/* An ACL as the kernel stores it. */
struct acl {
    uint32_t version;
    struct acl_entry {
        uint16_t tag;
        uint16_t rights;
        uint32_t id;
    } entries[MAX_ACL_ENTRIES];
    size_t count; /* 0 if the file has only its mode */
};

/* False if the ACL cannot be read. */
MUST_CHECK bool acl_read(const char *path, struct acl *acl);

/* How many of its first bytes make the extended attribute. */
static inline size_t acl_bytes(const struct acl *acl)
{
    return sizeof acl->version + acl->count * sizeof *acl->entries;
}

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
                                    const struct file_facts *facts, int wanted,
                                    struct error *error);

/* Refuses a FUSE mount at the real path `folder` that only its owner may enter. */
MUST_CHECK enum status access_check_mount(int descriptor, const char *folder, struct error *error);

static inline enum status access_refuse(struct error *error)
{
    return FAIL(error, ERR_DENIED, "permission denied");
}
