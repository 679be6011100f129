/* What the filesystem says of a file: which one it is, which version, and who may read it. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/compiler.h"
#include "base/digest.h"

struct file_facts {
    mode_t mode; /* with the type, for S_ISREG() and its kin */
    uid_t owner;
    gid_t group;
    uint32_t links;
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    struct timespec modified;
    struct timespec changed; /* ctime, which no program can put back */
};

/* As stat(), lstat() and fstat(). On failure they set errno and leave `facts` alone. */
MUST_CHECK bool file_facts_at(const char *path, struct file_facts *facts);
MUST_CHECK bool file_facts_of_link(const char *path, struct file_facts *facts);
MUST_CHECK bool file_facts_of_open(int descriptor, struct file_facts *facts);

static inline bool file_is_same(const struct file_facts *a, const struct file_facts *b)
{
    return a->device == b->device && a->inode == b->inode;
}

/* The identity of the file at `path` as `facts` found it. */
struct digest file_version(const char *path, const struct file_facts *facts);
