#include "dataset/recognize.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool dataset_has_parquet_name(const char *name)
{
    static const char *const extensions[] = {".parquet", ".parq", ".pq", ".geoparquet"};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++) {
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    }
    return false;
}

enum status recognize_parquet_magic(const char *path, bool *found, struct error *error)
{
    /* O_NONBLOCK, because a FIFO may have taken the name. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return error_system(error, errno, "%s: cannot open", path);
    char magic[4];
    ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, magic, sizeof magic, 0));
    enum status status = got < 0 ? error_system(error, errno, "%s: cannot read", path) : OK;
    close(descriptor);
    *found = got == sizeof magic && memcmp(magic, "PAR1", sizeof magic) == 0;
    return status;
}

bool dataset_is_parquet_file(const char *path)
{
    const char *name = last_name(path);
    if (strchr(name, '.'))
        return dataset_has_parquet_name(name);
    struct stat facts;
    struct error ignored;
    bool found = false;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           recognize_parquet_magic(path, &found, &ignored) == OK && found;
}

bool recognize_metadata_name(const char *name)
{
    return name[0] != '.' &&
           (name_ends_with(name, ".metadata.json") || name_ends_with(name, ".metadata.json.gz"));
}

bool recognize_partition_name(const char *name)
{
    return !strchr("_.=", name[0]) && strchr(name, '=');
}

typedef bool entry_test_fn(DIR *folder, const char *name);

/* Stops at the first match, so that it stays quick in a large folder. */
static enum status find_entry(const char *folder, entry_test_fn *test, bool *found,
                              struct error *error)
{
    *found = false;
    DIR *stream = opendir(folder);
    int code = errno;
    while (stream && !*found) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        code = errno;
        if (!entry)
            break;
        *found = test(stream, entry->d_name);
    }
    if (stream)
        closedir(stream);
    if (code == 0 || code == ENOENT || code == ENOTDIR || code == ELOOP)
        return OK;
    return error_system(error, code, "%s: cannot list", folder);
}

static bool is_metadata_file(DIR *folder, const char *name)
{
    (void)folder;
    return recognize_metadata_name(name);
}

static bool is_partition_folder(DIR *folder, const char *name)
{
    struct stat facts;
    return recognize_partition_name(name) && fstatat(dirfd(folder), name, &facts, 0) == 0 &&
           S_ISDIR(facts.st_mode);
}

static bool make_path(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool holds(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct stat facts;
    return make_path(path, folder, name) && lstat(path, &facts) == 0;
}

enum status recognize_folder(const char *folder, enum dataset_kind *kind, struct error *error)
{
    /* Delta comes first: its writers can also keep Iceberg metadata, which lags behind. */
    *kind = holds(folder, DELTA_LOG_FOLDER) ? DATASET_DELTA : DATASET_FOLDER;
    char path[PATH_MAX];
    if (*kind == DATASET_DELTA || !make_path(path, folder, ICEBERG_LOG_FOLDER))
        return OK;
    bool found;
    TRY(find_entry(path, is_metadata_file, &found, error));
    if (found)
        *kind = DATASET_ICEBERG;
    return OK;
}

enum dataset_kind dataset_kind_of(const char *folder)
{
    enum dataset_kind kind;
    struct error ignored;
    return recognize_folder(folder, &kind, &ignored) == OK ? kind : DATASET_FOLDER;
}

bool dataset_is_one_table(const char *folder)
{
    const char *name = last_name(folder);
    if (dataset_has_parquet_name(name) || holds(folder, "_SUCCESS"))
        return true;
    bool found;
    struct error ignored;
    return !recognize_partition_name(name) &&
           find_entry(folder, is_partition_folder, &found, &ignored) == OK && found;
}
