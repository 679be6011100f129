#include "base/mounts.h"

#include <errno.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>

#define MOUNT_TABLE "/proc/self/mounts"

enum status mounts_find(const char *path, struct mount_entry *entry, struct error *error)
{
    FILE *table = setmntent(MOUNT_TABLE, "re");
    if (!table)
        return error_system(error, errno, "cannot read " MOUNT_TABLE);

    *entry = (struct mount_entry){0};
    struct mntent line;
    char strings[4 * PATH_MAX];
    while (getmntent_r(table, &line, strings, sizeof strings)) {
        if (strcmp(line.mnt_dir, path) != 0)
            continue;
        entry->found = true;
        entry->is_parquetfs = strcmp(line.mnt_type, "fuse.parquetfs") == 0;
        entry->allows_others = hasmntopt(&line, "allow_other") != NULL;
    }
    endmntent(table);
    return OK;
}
