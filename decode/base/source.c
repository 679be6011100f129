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

#include "base/once.h"
#include "base/waiter.h"

#define PREFETCH_STEP_BYTES MIB
/* How coarse the times of a file can be: a kernel tick, or on FAT and its kin two seconds. */
#define FINE_TICK_NS (10 * MILLISECOND_NS)
#define COARSE_TICK_NS (2 * SECOND_NS)

/* Kernel headers before 5.17 lack these. */
#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546
#define CIFS_SUPER_MAGIC 0xff534d42
#define SMB2_SUPER_MAGIC 0xfe534d42
#define CEPH_SUPER_MAGIC 0x00c36400
#endif

struct source {
    uint64_t size;
    struct once settled;
    bool remote;              /* set by then */
    pthread_mutex_t sweeping; /* two sweeps at once would be all seeks */
    pthread_mutex_t lock;
    /* Guarded by `lock`; `descriptor` is constant while there are holders. */
    struct file_facts facts;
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

static bool same_size_and_mtime(const struct file_facts *a, const struct file_facts *b)
{
    return a->size == b->size && same_time(a->modified, b->modified);
}

static enum status fail_changed(struct error *error)
{
    return FAIL(error, ERR_CHANGED, "the file changed while it was being read; open it again");
}

enum status source_new(const char *path, const struct file_facts *facts, struct source **source,
                       struct error *error)
{
    if (!S_ISREG(facts->mode))
        return FAIL(error, ERR_UNSUPPORTED, "not a regular file");
    size_t path_size = strlen(path) + 1;
    struct source *made = calloc(1, sizeof *made + path_size);
    if (!made)
        return error_memory(error);
    pthread_mutex_init(&made->sweeping, NULL);
    pthread_mutex_init(&made->lock, NULL);
    made->size = facts->size;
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

static bool is_on_remote_filesystem(int descriptor)
{
    static const uint32_t remote[] = {FUSE_SUPER_MAGIC, NFS_SUPER_MAGIC,  SMB2_SUPER_MAGIC,
                                      CIFS_SUPER_MAGIC, CEPH_SUPER_MAGIC, V9FS_MAGIC};
    struct statfs filesystem;
    if (fstatfs(descriptor, &filesystem) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(remote); i++) {
        if ((uint32_t)filesystem.f_type == remote[i])
            return true;
    }
    return false;
}

/* Network filesystems may number a file anew whenever the kernel has forgotten it. */
static bool is_same_version(int descriptor, const struct file_facts *now,
                            const struct file_facts *before)
{
    return S_ISREG(now->mode) && same_size_and_mtime(now, before) &&
           same_time(now->changed, before->changed) &&
           (file_is_same(now, before) || is_on_remote_filesystem(descriptor));
}

static enum status open_same_version(struct source *source, struct error *error)
{
    /* O_NONBLOCK, because a FIFO may have taken the name. */
    int descriptor = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return errno == ENOENT ? fail_changed(error) : error_system(error, errno, "cannot open");

    struct file_facts now;
    enum status status = OK;
    if (!file_facts_of_open(descriptor, &now))
        status = error_system(error, errno, "cannot open");
    else if (!is_same_version(descriptor, &now, &source->facts))
        status = fail_changed(error);

    if (status == OK)
        source->descriptor = descriptor;
    else
        close(descriptor);
    return status;
}

/* A time in the future comes from another machine's clock, and waiting for it proves nothing. */
static bool is_within_a_tick(struct timespec time)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    double age_ns = (double)(now.tv_sec - time.tv_sec) * SECOND_NS + (now.tv_nsec - time.tv_nsec);
    return age_ns > -(double)FINE_TICK_NS &&
           age_ns < (time.tv_nsec ? FINE_TICK_NS : COARSE_TICK_NS);
}

/*
 * Two kinds of write leave the times as we saw them: one that begins within the same tick, and one
 * that is still copying, since the kernel stamps a file first. So the tick is waited out. Then
 * SEEK_DATA waits for the copy, as it needs the inode's lock, which write() holds throughout.
 */
static enum status settle(void *context, struct error *error)
{
    struct source *source = context;
    const struct timespec pause = timespec_of(MILLISECOND_NS);
    while (is_within_a_tick(source->facts.changed)) {
        TRY(waiter_check(error));
        nanosleep(&pause, NULL);
    }
    lseek(source->descriptor, 0, SEEK_DATA);
    source->remote = is_on_remote_filesystem(source->descriptor);
    return OK;
}

enum status source_hold(struct source *source, struct error *error)
{
    pthread_mutex_lock(&source->lock);
    enum status status = source->holders ? OK : open_same_version(source, error);
    if (status == OK)
        source->holders++;
    pthread_mutex_unlock(&source->lock);
    TRY(status);
    status = once_run(&source->settled, settle, source, error);
    if (status != OK)
        source_drop(source);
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
static bool only_names_changed(struct source *source, const struct file_facts *now)
{
    if (now->links != source->facts.links)
        return true;
    if (source->displaced)
        return false;
    struct file_facts named;
    source->displaced = !file_facts_at(source->path, &named) || !file_is_same(&named, now);
    return source->displaced;
}

static enum status check_unchanged(struct source *source, struct error *error)
{
    struct file_facts now;
    enum status status = OK;
    pthread_mutex_lock(&source->lock);
    if (!file_facts_of_open(source->descriptor, &now)) {
        status = error_system(error, errno, "cannot read");
    } else if (!same_size_and_mtime(&now, &source->facts)) {
        status = fail_changed(error);
    } else if (!same_time(now.changed, source->facts.changed)) {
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

bool source_is_remote(const struct source *source)
{
    return source->remote;
}

struct digest source_stored_version(struct source *source)
{
    pthread_mutex_lock(&source->lock);
    struct file_facts facts = source->facts;
    pthread_mutex_unlock(&source->lock);
    facts.inode = source->remote ? 0 : facts.inode;
    return file_version(source->path, &facts);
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
    struct file_facts facts;
    if (!file_facts_at(path, &facts))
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
