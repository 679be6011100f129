#include "base/access.h"

#include <errno.h>
#include <linux/magic.h>
#include <linux/posix_acl.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include "base/mounts.h"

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

bool acl_read(const char *path, struct acl *acl)
{
    ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl->version + sizeof acl->entries);
    acl->count = size > 0 ? (size_t)size / sizeof *acl->entries : 0;
    return size >= 0 || errno == ENODATA || errno == ENOTSUP;
}

/* For anyone but the owner. Entries are sorted by tag, and the mode's group bits are the mask. */
static bool acl_grants(const struct acl *acl, const struct user *user,
                       const struct file_facts *facts, int wanted)
{
    const unsigned mask = facts->mode >> GROUP_SHIFT;
    if (acl->count == 0 && is_member(user, facts->group))
        return grants(mask, wanted);

    bool in_a_group = false;
    for (const struct acl_entry *entry = acl->entries; entry < acl->entries + acl->count; entry++) {
        if (entry->tag == ACL_USER && entry->id == user->id)
            return grants(entry->rights & mask, wanted);
        if ((entry->tag == ACL_GROUP && is_member(user, entry->id)) ||
            (entry->tag == ACL_GROUP_OBJ && is_member(user, facts->group))) {
            if (grants(entry->rights & mask, wanted))
                return true;
            in_a_group = true;
        }
    }
    return !in_a_group && grants(facts->mode, wanted);
}

enum status access_check(const struct user *user, int descriptor, const struct file_facts *facts,
                         int wanted, struct error *error)
{
    if (user->id == facts->owner)
        return grants(facts->mode >> OWNER_SHIFT, wanted) ? OK : access_refuse(error);

    /* fgetxattr() does not take an O_PATH descriptor. */
    char path[sizeof "/proc/self/fd/2147483647"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    struct acl acl;
    bool granted = acl_read(path, &acl) && acl_grants(&acl, user, facts, wanted);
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
