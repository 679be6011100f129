#include "hooks.h"

#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* Sanitizers allocate while they start, before instrumented code may run. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

#define DISARMED (-1)

static atomic_long passes_left[FAULT_COUNT] = {DISARMED, DISARMED, DISARMED};
static enum fault armed;

void hooks_arm(enum fault fault, long passes)
{
    armed = fault;
    passes_left[fault] = passes;
}

bool hooks_disarm(void)
{
    return atomic_exchange(&passes_left[armed], DISARMED) < 0;
}

UNINSTRUMENTED static bool fails(enum fault fault)
{
    static const int codes[] = {ENOMEM, EIO, EMFILE};
    if (passes_left[fault] < 0 || passes_left[fault]-- != 0)
        return false;
    errno = codes[fault];
    return true;
}

/* Replaces the function for all libraries, and passes on to a sanitizer's version or to glibc's. */
#define REPLACE(name, parameters, arguments)                                                       \
    void *name parameters;                                                                         \
    void *__libc_##name parameters;                                                                \
    __attribute__((weak)) void *__interceptor_##name parameters;                                   \
    UNINSTRUMENTED void *name parameters                                                           \
    {                                                                                              \
        if (fails(FAULT_ALLOCATION))                                                               \
            return NULL;                                                                           \
        return __interceptor_##name ? __interceptor_##name arguments : __libc_##name arguments;    \
    }

REPLACE(malloc, (size_t size), (size))
REPLACE(calloc, (size_t count, size_t size), (count, size))
REPLACE(realloc, (void *memory, size_t size), (memory, size))

/* Each name is also in meson.build, for the linker's --wrap. */
#define WRAP(fault, type, name, failure, parameters, arguments)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(fault) ? (failure) : __real_##name arguments;                                 \
    }

WRAP(FAULT_READ, ssize_t, pread64, -1, (int file, void *out, size_t size, off_t offset),
     (file, out, size, offset))
WRAP(FAULT_READ, ssize_t, readv, -1, (int file, const struct iovec *pieces, int count),
     (file, pieces, count))
WRAP(FAULT_READ, struct dirent *, readdir64, NULL, (DIR * folder), (folder))
WRAP(FAULT_READ, int, stat64, -1, (const char *path, struct stat *facts), (path, facts))
WRAP(FAULT_READ, int, lstat64, -1, (const char *path, struct stat *facts), (path, facts))
WRAP(FAULT_READ, int, fstat64, -1, (int file, struct stat *facts), (file, facts))
WRAP(FAULT_READ, int, fstatat64, -1, (int folder, const char *path, struct stat *facts, int flags),
     (folder, path, facts, flags))
WRAP(FAULT_DESCRIPTOR, int, open64, -1, (const char *path, int flags, int mode),
     (path, flags, mode))
WRAP(FAULT_DESCRIPTOR, int, openat64, -1, (int folder, const char *path, int flags, int mode),
     (folder, path, flags, mode))
WRAP(FAULT_DESCRIPTOR, DIR *, opendir, NULL, (const char *path), (path))
