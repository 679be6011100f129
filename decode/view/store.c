#include "view/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file_facts.h"

#define FORMAT_VERSION 1
#define NAME_DIGITS 32

/* Subfolders are trimmed one at a time, which keeps each trimming short. */
#define SHARDS 32
#define SHARD_FILES 2048
#define SHARD_BYTES (16 * MIB)
#define TRIM_EVERY_BYTES (SHARD_BYTES / 16)
#define MAX_ENTRY_BYTES (256 * MIB)

struct stored_file {
    struct timespec written;
    uint64_t bytes;
    char name[NAME_DIGITS + sizeof ".XXXXXX"];
};

/* Covers the version and the key too, so an entry cannot pass for another. */
static struct digest checksum(struct digest key, struct span data)
{
    digest_add_number(&key, FORMAT_VERSION);
    digest_add_span(&key, data);
    return key;
}

static bool entry_path(const char *folder, struct digest key, const char *suffix,
                       char path[static PATH_MAX])
{
    errno = ENAMETOOLONG;
    return folder && snprintf(path, PATH_MAX, "%s/%02x/%016" PRIx64 "%016" PRIx64 "%s", folder,
                              (unsigned)(key.low % SHARDS), key.high, key.low, suffix) < PATH_MAX;
}

static bool read_entry(int descriptor, struct digest key, struct buffer *out)
{
    struct file_facts facts;
    struct digest stored;
    if (!file_facts_of_open(descriptor, &facts) || !S_ISREG(facts.mode) ||
        facts.owner != geteuid() || facts.size < sizeof stored || facts.size > MAX_ENTRY_BYTES)
        return false;

    size_t size = facts.size - sizeof stored;
    const struct iovec pieces[] = {{&stored, sizeof stored}, {buffer_reserve(out, size), size}};
    if (out->failed || readv(descriptor, pieces, COUNT_OF(pieces)) != (ssize_t)facts.size)
        return false;
    out->size = size;
    return digest_equal(stored, checksum(key, buffer_span(out)));
}

bool store_load(struct store *store, struct digest key, struct buffer *out)
{
    char path[PATH_MAX];
    if (!entry_path(store->folder, key, "", path))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool sound = read_entry(descriptor, key, out);
    close(descriptor);
    if (!sound)
        buffer_release(out);
    return sound;
}

/* The folder is the user's to name, so it may hold files that are not ours. */
static bool is_our_name(const char *name)
{
    size_t size = strlen(name);
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           (size == NAME_DIGITS || size == NAME_DIGITS + strlen(".XXXXXX"));
}

static int newest_first(const void *a, const void *b)
{
    struct timespec x = ((const struct stored_file *)a)->written;
    struct timespec y = ((const struct stored_file *)b)->written;
    if (x.tv_sec != y.tv_sec)
        return x.tv_sec < y.tv_sec ? 1 : -1;
    return (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

static void trim(const char *shard)
{
    DIR *folder = opendir(shard);
    if (!folder)
        return;
    struct buffer list = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct file_facts facts;
        char path[PATH_MAX];
        if (!is_our_name(entry->d_name) ||
            snprintf(path, sizeof path, "%s/%s", shard, entry->d_name) >= PATH_MAX ||
            !file_facts_of_link(path, &facts))
            continue;
        struct stored_file file = {facts.modified, facts.size, ""};
        memcpy(file.name, entry->d_name, strlen(entry->d_name));
        buffer_append(&list, &file, sizeof file);
    }

    struct stored_file *files = (struct stored_file *)list.data;
    size_t count = list.size / sizeof *files;
    if (count)
        qsort(files, count, sizeof *files, newest_first);
    uint64_t newer_bytes = 0;
    for (size_t i = 0; i < count; newer_bytes += files[i++].bytes) {
        if (i >= SHARD_FILES || newer_bytes >= SHARD_BYTES)
            unlinkat(dirfd(folder), files[i].name, 0);
    }
    buffer_release(&list);
    closedir(folder);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static int create_temporary(const char *folder, struct digest key, char temporary[static PATH_MAX])
{
    if (!entry_path(folder, key, ".XXXXXX", temporary))
        return -1;
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor >= 0 || errno != ENOENT)
        return descriptor;
    entry_path(folder, key, ".XXXXXX", temporary);
    make_parents(temporary);
    return mkostemp(temporary, O_CLOEXEC);
}

/* Sets errno on failure. */
static bool write_entry(const char *folder, struct digest key, struct span data, const char *path)
{
    char temporary[PATH_MAX];
    struct digest sum = checksum(key, data);
    int descriptor = create_temporary(folder, key, temporary);
    if (descriptor < 0)
        return false;

    /* No fsync: after a crash the checksum tells. */
    const struct iovec pieces[] = {{&sum, sizeof sum}, {(void *)data.data, data.size}};
    errno = ENOSPC; /* which a short write does not set */
    bool whole = writev(descriptor, pieces, COUNT_OF(pieces)) == (ssize_t)(sizeof sum + data.size);
    if (close(descriptor) == 0 && whole && rename(temporary, path) == 0)
        return true;
    int code = errno;
    unlink(temporary);
    errno = code;
    return false;
}

void store_save(struct store *store, struct digest key, struct span data)
{
    char path[PATH_MAX];
    if (!store->folder)
        return;
    errno = EFBIG;
    if (sizeof key + data.size > MAX_ENTRY_BYTES || !entry_path(store->folder, key, "", path) ||
        !write_entry(store->folder, key, data, path)) {
        store->failure = errno;
        return;
    }
    /* The key is as good as a die, and needs no count shared between processes. */
    if (key.high % TRIM_EVERY_BYTES < MAX(data.size, SHARD_BYTES / SHARD_FILES)) {
        *strrchr(path, '/') = '\0';
        trim(path);
    }
}

void store_remove(struct store *store, struct digest key)
{
    char path[PATH_MAX];
    if (entry_path(store->folder, key, "", path))
        unlink(path);
}

enum status store_check(const struct store *store, struct error *error)
{
    int code = store->failure;
    return code ? error_system(error, code, "%s: cannot store sizes", store->folder) : OK;
}
