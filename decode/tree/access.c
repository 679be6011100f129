#include "tree/access.h"

#include <errno.h>
#include <linux/magic.h>
#include <linux/posix_acl.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "base/cursor.h"
#include "tree/mounts.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"
#define MAX_ACL_BYTES (8 * KIB) /* a thousand entries */
#define OWNER_SHIFT 6
#define GROUP_SHIFT 3

static bool is_member(const struct user *user, gid_t group)
{
    for (size_t i = 0; i < user->group_count; i++) {
        if (user->groups[i] == group)
            return true;
    }
    return false;
}

static bool grants(unsigned rights, int wanted)
{
    return (rights & (unsigned)wanted) == (unsigned)wanted;
}

/* For anyone but the owner. Entries are sorted by tag, and the mode's group bits are the mask. */
static bool acl_grants(struct span acl, const struct user *user, const struct stat *facts,
                       int wanted)
{
    const unsigned mask = facts->st_mode >> GROUP_SHIFT;
    bool in_a_group = false;
    struct cursor cursor = cursor_over(acl);
    cursor_u32(&cursor); /* the version */
    while (cursor.left > 0) {
        unsigned tag = (unsigned)cursor_uint(&cursor, 2);
        unsigned rights = (unsigned)cursor_uint(&cursor, 2) & mask;
        uint32_t id = cursor_u32(&cursor);
        if (tag == ACL_USER && id == user->id)
            return grants(rights, wanted);
        if ((tag == ACL_GROUP && is_member(user, id)) ||
            (tag == ACL_GROUP_OBJ && is_member(user, facts->st_gid))) {
            if (grants(rights, wanted))
                return true;
            in_a_group = true;
        }
    }
    return !in_a_group && grants(facts->st_mode, wanted);
}

enum status access_check(const struct user *user, int descriptor, const struct stat *facts,
                         int wanted, struct error *error)
{
    if (user->id == facts->st_uid)
        return grants(facts->st_mode >> OWNER_SHIFT, wanted) ? OK : access_refuse(error);

    /* fgetxattr() does not take an O_PATH descriptor. */
    char path[sizeof "/proc/self/fd/2147483647"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    uint8_t acl[MAX_ACL_BYTES];
    ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl);

    bool granted = false;
    if (size >= 0) {
        granted = acl_grants((struct span){acl, (size_t)size}, user, facts, wanted);
    } else if (errno == ENODATA || errno == ENOTSUP) {
        unsigned shift = is_member(user, facts->st_gid) ? GROUP_SHIFT : 0;
        granted = grants(facts->st_mode >> shift, wanted);
    }
    return granted ? OK : access_refuse(error);
}

enum status access_check_mount(int descriptor, const char *folder, struct error *error)
{
    struct statfs filesystem;
    if (fstatfs(descriptor, &filesystem) != 0)
        return access_refuse(error);
    if (filesystem.f_type != FUSE_SUPER_MAGIC)
        return OK;

    /* A FUSE filesystem may also give its subfolders devices of their own. */
    struct mount_entry mount;
    TRY(mounts_find(folder, &mount, error));
    return !mount.found || mount.allows_others ? OK : access_refuse(error);
}
