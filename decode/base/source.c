#include "base/source.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#define PREFETCH_STEP_BYTES MIB

/* Kernel headers before 5.17 lack these. */
#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546
#define CIFS_SUPER_MAGIC 0xff534d42
#define SMB2_SUPER_MAGIC 0xfe534d42
#define CEPH_SUPER_MAGIC 0x00c36400
#endif

struct source {
    uint64_t size;
    pthread_mutex_t sweeping; /* two sweeps at once would be all seeks */
    pthread_mutex_t lock;
    /* Guarded by `lock`; `descriptor` is constant while there are holders. */
    struct stat facts;
    size_t holders;
    int descriptor;
    bool displaced; /* `path` names another file now, or none */
    char path[];
};

static atomic_uint_fast64_t bytes_read;

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool same_size_and_mtime(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && same_time(a->st_mtim, b->st_mtim);
}

static enum status fail_changed(struct error *error)
{
    return FAIL(error, ERR_CHANGED, "the file changed while it was being read; open it again");
}

struct digest source_version(const char *path, const struct stat *facts)
{
    const int64_t numbers[] = {facts->st_size, facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec,
                               facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec};
    struct digest version = {0};
    digest_add_text(&version, path);
    digest_add(&version, numbers, sizeof numbers);
    return version;
}

enum status source_new(const char *path, const struct stat *facts, struct source **source,
                       struct error *error)
{
    if (!S_ISREG(facts->st_mode))
        return FAIL(error, ERR_UNSUPPORTED, "not a regular file");
    size_t path_size = strlen(path) + 1;
    struct source *made = calloc(1, sizeof *made + path_size);
    if (!made)
        return error_memory(error);
    pthread_mutex_init(&made->sweeping, NULL);
    pthread_mutex_init(&made->lock, NULL);
    made->size = (uint64_t)facts->st_size;
    made->facts = *facts;
    made->descriptor = -1;
    memcpy(made->path, path, path_size);
    *source = made;
    return OK;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    assert(source->holders == 0);
    pthread_mutex_destroy(&source->sweeping);
    pthread_mutex_destroy(&source->lock);
    free(source);
}

static enum status open_same_version(struct source *source, struct error *error)
{
    /* O_NONBLOCK, because a FIFO may have taken the name. */
    int descriptor = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno == ENOENT ? fail_changed(error) : error_system(error, errno, "cannot open");

    struct stat now;
    enum status status = OK;
    if (fstat(descriptor, &now) != 0)
        status = error_system(error, errno, "cannot open");
    else if (!S_ISREG(now.st_mode) || !same_size_and_mtime(&now, &source->facts) ||
             !same_time(now.st_ctim, source->facts.st_ctim))
        status = fail_changed(error);

    if (status == OK)
        source->descriptor = descriptor;
    else
        close(descriptor);
    return status;
}

enum status source_hold(struct source *source, struct error *error)
{
    pthread_mutex_lock(&source->lock);
    enum status status = source->holders ? OK : open_same_version(source, error);
    if (status == OK)
        source->holders++;
    pthread_mutex_unlock(&source->lock);
    return status;
}

void source_drop(struct source *source)
{
    pthread_mutex_lock(&source->lock);
    assert(source->holders > 0);
    if (--source->holders == 0) {
        close(source->descriptor);
        source->descriptor = -1;
    }
    pthread_mutex_unlock(&source->lock);
}

/*
 * Only ctime shows an overwrite whose mtime was put back, but linking, renaming and replacing
 * the file move ctime too. Those leave other traces, and leave the bytes alone.
 */
static bool only_names_changed(struct source *source, const struct stat *now)
{
    if (now->st_nlink != source->facts.st_nlink)
        return true;
    if (source->displaced)
        return false;
    struct stat named;
    source->displaced = stat(source->path, &named) != 0 || named.st_ino != now->st_ino ||
                        named.st_dev != now->st_dev;
    return source->displaced;
}

static enum status check_unchanged(struct source *source, struct error *error)
{
    struct stat now;
    enum status status = OK;
    pthread_mutex_lock(&source->lock);
    if (fstat(source->descriptor, &now) != 0) {
        status = error_system(error, errno, "cannot read");
    } else if (!same_size_and_mtime(&now, &source->facts)) {
        status = fail_changed(error);
    } else if (!same_time(now.st_ctim, source->facts.st_ctim)) {
        if (only_names_changed(source, &now))
            source->facts = now;
        else
            status = fail_changed(error);
    }
    pthread_mutex_unlock(&source->lock);
    return status;
}

enum status source_read(struct source *source, uint64_t offset, size_t size, void *out,
                        struct error *error)
{
    if (offset > source->size || size > source->size - offset)
        return FAIL(error, ERR_CORRUPT,
                    "%zu bytes at offset %" PRIu64 " lie outside the file of %" PRIu64 " bytes",
                    size, offset, source->size);

    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(source->descriptor, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail_changed(error);
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return error_system(error, errno, "cannot read at offset %" PRIu64, offset + done);
    }
    atomic_fetch_add_explicit(&bytes_read, size, memory_order_relaxed);
    return check_unchanged(source, error);
}

bool source_is_remote(struct source *source)
{
    static const uint32_t remote[] = {FUSE_SUPER_MAGIC, NFS_SUPER_MAGIC,  SMB2_SUPER_MAGIC,
                                      CIFS_SUPER_MAGIC, CEPH_SUPER_MAGIC, V9FS_MAGIC};
    struct statfs facts;
    if (fstatfs(source->descriptor, &facts) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(remote); i++) {
        if ((uint32_t)facts.f_type == remote[i])
            return true;
    }
    return false;
}

void source_prefetch(struct source *source, uint64_t offset, uint64_t size)
{
    /* Advice would fetch one read-ahead window at most. A failure here shows in the real read. */
    uint8_t *scratch = malloc(PREFETCH_STEP_BYTES);
    pthread_mutex_lock(&source->sweeping);
    for (uint64_t done = 0; scratch && done < size; done += PREFETCH_STEP_BYTES) {
        if (pread(source->descriptor, scratch, MIN(size - done, PREFETCH_STEP_BYTES),
                  (off_t)(offset + done)) <= 0)
            break;
    }
    pthread_mutex_unlock(&source->sweeping);
    free(scratch);
}

const char *source_path(const struct source *source)
{
    return source->path;
}

uint64_t source_size(const struct source *source)
{
    return source->size;
}

static enum status append_contents(struct source *source, size_t limit, struct buffer *out,
                                   struct error *error)
{
    if (source->size > limit)
        return FAIL(error, ERR_LIMIT, "%" PRIu64 " bytes are more than the limit of %zu MiB",
                    source->size, limit / MIB);
    uint8_t *end = buffer_reserve(out, source->size);
    if (!end)
        return error_memory(error);

    TRY(source_hold(source, error));
    enum status status = source_read(source, 0, source->size, end, error);
    source_drop(source);
    if (status == OK)
        out->size += source->size;
    return status;
}

enum status source_read_whole(const char *path, size_t limit, struct buffer *out,
                              struct error *error)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return error_system(error, errno, "cannot open");
    struct source *source;
    TRY(source_new(path, &facts, &source, error));
    enum status status = append_contents(source, limit, out, error);
    source_free(source);
    return status;
}

uint64_t source_bytes_read(void)
{
    return atomic_load_explicit(&bytes_read, memory_order_relaxed);
}
