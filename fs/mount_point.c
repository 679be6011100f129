#include "mount_point.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/mounts.h"

/* realpath() fails on a dead mount if the path ends in a slash; O_PATH asks the mount nothing. */
static enum status find_real_path(const char *given, char real[PATH_MAX], struct error *error)
{
    int descriptor = open(given, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 && errno == ENOENT)
        return FAIL(error, ERR_USAGE, "%s: no such folder; make the mount point with mkdir", given);
    if (descriptor < 0)
        return error_system(error, errno, "%s: cannot mount here", given);

    char named[sizeof "/proc/self/fd/2147483647"];
    snprintf(named, sizeof named, "/proc/self/fd/%d", descriptor);
    ssize_t size = readlink(named, real, PATH_MAX - 1);
    enum status status = size < 0 ? error_system(error, errno, "cannot read %s", named) : OK;
    real[MAX(size, 0)] = '\0';
    close(descriptor);
    return status;
}

static bool is_gone(const char *path)
{
    struct mount_entry mount;
    struct error ignored;
    return mounts_find(path, &mount, &ignored) == OK && !mount.is_parquetfs;
}

/* Another thread or program may be unmounting it too, and a mount below it must stay. */
enum status mount_point_detach(const char *path, struct error *error)
{
    if (is_gone(path) || umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW) == 0)
        return OK;
    const char *arguments[] = {"fusermount3", "-u", "-z", "-q", "--", path, NULL};
    pid_t child;
    int result = 0;
    bool done =
        posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ) == 0 &&
        waitpid(child, &result, 0) == child && result == 0;
    if (!done && !is_gone(path))
        return FAIL(error, ERR_IO, "%s: cannot clear the dead mount here; run umount -l on it",
                    path);
    return OK;
}

enum status mount_point_prepare(const char *given, char path[PATH_MAX], struct error *error)
{
    TRY(find_real_path(given, path, error));
    for (;;) {
        struct mount_entry mount;
        TRY(mounts_find(path, &mount, error));
        if (!mount.is_parquetfs)
            return OK;

        /* Unlike stat(), statfs() is never answered from the kernel's cache. */
        struct statfs facts;
        if (statfs(path, &facts) == 0 || (errno != ENOTCONN && errno != ECONNABORTED))
            return FAIL(error, ERR_USAGE,
                        "%s: parquetfs is already mounted here; end it with fusermount3 -u", given);
        TRY(mount_point_detach(path, error));
    }
}

enum status mount_point_check_source(const char *path, const char *source, struct error *error)
{
    size_t size = strcmp(path, "/") == 0 ? 0 : strlen(path);
    if (strncmp(source, path, size) == 0 && (source[size] == '\0' || source[size] == '/'))
        return FAIL(error, ERR_USAGE,
                    "%s: mounting here would hide the source %s; choose another folder", path,
                    source);
    return OK;
}
