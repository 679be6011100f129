#include "base/file_facts.h"

static bool convert(int result, const struct stat *found, struct file_facts *facts)
{
    if (result == 0)
        *facts = (struct file_facts){.mode = found->st_mode,
                                     .owner = found->st_uid,
                                     .group = found->st_gid,
                                     .links = (uint32_t)found->st_nlink,
                                     .device = found->st_dev,
                                     .inode = found->st_ino,
                                     .size = (uint64_t)found->st_size,
                                     .modified = found->st_mtim,
                                     .changed = found->st_ctim};
    return result == 0;
}

bool file_facts_at(const char *path, struct file_facts *facts)
{
    struct stat found;
    return convert(stat(path, &found), &found, facts);
}

bool file_facts_of_link(const char *path, struct file_facts *facts)
{
    struct stat found;
    return convert(lstat(path, &found), &found, facts);
}

bool file_facts_of_open(int descriptor, struct file_facts *facts)
{
    struct stat found;
    return convert(fstat(descriptor, &found), &found, facts);
}

/*
 * Swapping two folders changes no time of the files in them, so the inode counts too. The device
 * does not: its number can change from one boot to the next, and stored sizes should outlast that.
 */
struct digest file_version(const char *path, const struct file_facts *facts)
{
    const struct timespec times[] = {facts->modified, facts->changed};
    struct digest version = {0};
    digest_add_text(&version, path);
    digest_add(&version, (const uint64_t[]){facts->inode, facts->size}, 2 * sizeof(uint64_t));
    digest_add(&version, times, sizeof times);
    return version;
}
