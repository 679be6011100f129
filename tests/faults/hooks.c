#include "hooks.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define DISARMED (-1)

static atomic_long passes_left[FAULT_COUNT] = {DISARMED, DISARMED, DISARMED};
static enum fault armed;

/* False while a sanitizer sets a thread up, which it cannot do without memory. */
static _Thread_local bool in_our_code;

void hooks_arm(enum fault fault, long passes)
{
    in_our_code = true;
    armed = fault;
    passes_left[fault] = passes;
}

bool hooks_disarm(void)
{
    return atomic_exchange(&passes_left[armed], DISARMED) < 0;
}

static bool fails(enum fault fault)
{
    static const int codes[] = {ENOMEM, EIO, EMFILE};
    if (!in_our_code || passes_left[fault] < 0 || passes_left[fault]-- != 0)
        return false;
    errno = codes[fault];
    return true;
}

/* Replaces the function for all libraries, and passes on to a sanitizer's version or to glibc's. */
#define REPLACE(name, parameters, arguments)                                                       \
    void *__libc_##name parameters;                                                                \
    __attribute__((weak)) void *__interceptor_##name parameters;                                   \
    void *name parameters                                                                          \
    {                                                                                              \
        if (fails(FAULT_ALLOCATION))                                                               \
            return NULL;                                                                           \
        return __interceptor_##name ? __interceptor_##name arguments : __libc_##name arguments;    \
    }

REPLACE(malloc, (size_t size), (size))
REPLACE(calloc, (size_t nmemb, size_t size), (nmemb, size))
REPLACE(realloc, (void *ptr, size_t size), (ptr, size))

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

struct start {
    void *(*run)(void *argument);
    void *argument;
};

static void *start_thread(void *argument)
{
    struct start start = *(struct start *)argument;
    free(argument);
    in_our_code = true;
    return start.run(start.argument);
}

typedef int create_fn(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                      void *argument);
create_fn __real_pthread_create, __wrap_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){run, argument};
    int code = __real_pthread_create(thread, attributes, start_thread, start);
    if (code != 0)
        free(start);
    return code;
}
