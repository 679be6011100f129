#include "dataset/recognize.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include <strings.h>
#include <unistd.h>

#include "base/place.h"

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

enum status dataset_find_parquet_file(const char *path, bool *found, struct error *error)
{
    const char *name = last_name(path);
    *found = dataset_has_parquet_name(name);
    if (strchr(name, '.'))
        return OK;
    struct place place;
    enum status status = place_find(&(struct place_query){.path = path}, &place, error);
    if (status == OK && S_ISREG(place.facts.mode))
        status = recognize_parquet_magic(place.path, found, error);
    return status == OK || status == ERR_DENIED || error_is_absence(error) ? OK : status;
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

static enum status find_in(const char *folder, const char *name, struct place *place,
                           struct error *error)
{
    char path[PATH_MAX];
    TRY(place_join(folder, name, path, error));
    return place_find(&(struct place_query){.path = path, .in_real_folder = true}, place, error);
}

typedef bool entry_test_fn(const char *folder, const char *name);

/* Stops at the first match, so that it stays quick in a large folder. */
static enum status find_entry(const char *folder, entry_test_fn *test, bool *found,
                              struct error *error)
{
    *found = false;
    DIR *stream = opendir(folder);
    if (!stream)
        return error_system(error, errno, "%s: cannot list", folder);
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(stream);
    } while (entry && !test(folder, entry->d_name));
    *found = entry != NULL;
    enum status status =
        *found || !errno ? OK : error_system(error, errno, "%s: cannot list", folder);
    closedir(stream);
    return status;
}

static bool is_metadata_file(const char *folder, const char *name)
{
    (void)folder;
    return recognize_metadata_name(name);
}

static bool is_partition_folder(const char *folder, const char *name)
{
    struct place place;
    struct error ignored;
    return recognize_partition_name(name) && find_in(folder, name, &place, &ignored) == OK &&
           S_ISDIR(place.facts.mode);
}

/* Whatever has the name counts, a dead link too. */
static enum status holds(const char *folder, const char *name, bool *found, struct error *error)
{
    char path[PATH_MAX];
    struct file_facts facts;
    *found = false;
    TRY(place_join(folder, name, path, error));
    if (place_is_shunned(path))
        return OK;
    *found = file_facts_of_link(path, &facts);
    return *found || errno == ENOENT ? OK : error_system(error, errno, "%s: cannot open", path);
}

static enum status find_log(const char *folder, enum dataset_kind *kind, struct error *error)
{
    /* Delta comes first: its writers can also keep Iceberg metadata, which lags behind. */
    bool found;
    TRY(holds(folder, DELTA_LOG_FOLDER, &found, error));
    *kind = found ? DATASET_DELTA : DATASET_FOLDER;
    if (found)
        return OK;
    struct place log;
    if (find_in(folder, ICEBERG_LOG_FOLDER, &log, error) != OK)
        return error_is_absence(error) ? OK : error_prefix(error, "%s/" ICEBERG_LOG_FOLDER, folder);
    if (S_ISDIR(log.facts.mode))
        TRY(find_entry(log.path, is_metadata_file, &found, error));
    if (found)
        *kind = DATASET_ICEBERG;
    return OK;
}

/* The walk of such a plain folder meets the same refusal, and its table then says so. */
enum status dataset_find_kind(const char *folder, enum dataset_kind *kind, struct error *error)
{
    *kind = DATASET_FOLDER;
    enum status status = find_log(folder, kind, error);
    return status == ERR_DENIED ? OK : status;
}

bool dataset_is_one_table(const char *folder)
{
    const char *name = last_name(folder);
    bool found;
    struct error ignored;
    if (dataset_has_parquet_name(name) ||
        (holds(folder, "_SUCCESS", &found, &ignored) == OK && found))
        return true;
    return !recognize_partition_name(name) &&
           find_entry(folder, is_partition_folder, &found, &ignored) == OK && found;
}
