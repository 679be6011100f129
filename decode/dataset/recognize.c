#include "dataset/recognize.h"

#include <errno.h>
#include <fnmatch.h>

#include "base/place.h"
#include "base/source.h"
#include "dataset/bounds.h"
#include "dataset/file_kind.h"

#define DIGITS_4 "[0-9][0-9][0-9][0-9]"
#define DIGITS_7 DIGITS_4 "[0-9][0-9][0-9]"

/* A folder, and its listing if that is at hand. */
struct candidate_folder {
    const char *path;
    const struct listing *listing;
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}

bool recognize_uuid(const char *text)
{
    static const uint8_t group_sizes[] = {8, 4, 4, 4, 12};
    for (size_t i = 0; i < COUNT_OF(group_sizes); text += group_sizes[i++]) {
        if ((i > 0 && *text++ != '-') || strspn(text, "0123456789abcdefABCDEF") != group_sizes[i])
            return false;
    }
    return true;
}

bool recognize_metadata_name(const char *name)
{
    return name[0] != '.' &&
           (name_ends_with(name, ".metadata.json") || name_ends_with(name, ".metadata.json.gz"));
}

bool recognize_partition_name(const char *name)
{
    return !strchr(".=", name[0]) && strchr(name, '=');
}

const char *recognize_data_file_name(const char *name)
{
    const char *id = name_after(name, "ducklake-");
    if (id && recognize_uuid(id))
        return "a DuckLake table";
    /* Iceberg's writers give a partition and a task, and then the UUID of the write. */
    if (strspn(name, DIGITS) != strlen("00000") || name[strlen("00000")] != '-')
        return NULL;
    const char *task = name + strlen("00000-");
    const char *end = task + strspn(task, DIGITS);
    return end > task && *end == '-' && recognize_uuid(end + 1)
               ? recognize_layout_name(LAYOUT_ICEBERG_LOG)
               : NULL;
}

const char *recognize_layout_name(enum folder_layout layout)
{
    static const char *const names[] = {
        [LAYOUT_DELTA] = "a Delta Lake table",
        [LAYOUT_ICEBERG] = "an Iceberg table",
        [LAYOUT_HUDI] = "an Apache Hudi table",
        [LAYOUT_PAIMON] = "an Apache Paimon table",
        [LAYOUT_HIVE_TRANSACTION] = "a Hive transactional table",
        [LAYOUT_ICEBERG_LOG] = "an Iceberg table whose metadata is not in its metadata/",
    };
    return names[layout];
}

/* Write ids are padded to seven digits. Longer ones could be dates, so they need a suffix too. */
static bool is_hive_transaction(const char *name)
{
    static const char *const patterns[] = {
        "base_" DIGITS_7,
        "base_" DIGITS_7 "*_v" DIGITS_7 "*",
        "delta_" DIGITS_7 "_" DIGITS_7,
        "delta_" DIGITS_7 "*_" DIGITS_7 "*_" DIGITS_4,
        "delta_" DIGITS_7 "*_v" DIGITS_7 "*",
        "delete_delta_" DIGITS_7 "*_" DIGITS_7 "*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (matches(patterns[i], name))
            return true;
    }
    return false;
}

static enum status find_in(const char *folder, const char *name, struct place *place,
                           struct error *error)
{
    char path[PATH_MAX];
    TRY(place_join(folder, name, path, error));
    if (place_find(&(struct place_query){.path = path, .in_real_folder = true}, place, error) != OK)
        return error_prefix(error, "%s", path);
    return OK;
}

/* Whatever has the name counts, a dead link too. */
static enum status holds(struct candidate_folder folder, const char *name, bool *found,
                         struct error *error)
{
    char path[PATH_MAX];
    struct file_facts facts;
    *found = false;
    if (folder.listing && !listing_has(*folder.listing, name))
        return OK;
    TRY(place_join(folder.path, name, path, error));
    if (place_is_shunned(path))
        return OK;
    *found = file_facts_of_link(path, &facts);
    return *found || errno == ENOENT || errno == EACCES
               ? OK
               : error_system(error, errno, "%s: cannot open", path);
}

/* Sets `*found` to end the search. */
typedef enum status entry_test_fn(void *context, const char *folder, const char *name, bool *found,
                                  struct error *error);

/* Stops at the first match, so that it stays quick in a large folder. */
static enum status find_entry(struct candidate_folder folder, entry_test_fn *test, void *context,
                              bool *found, struct error *error)
{
    *found = false;
    if (folder.listing) {
        for (size_t i = 0; i < folder.listing->count && !*found; i++)
            TRY(test(context, folder.path, folder.listing->entries[i].name, found, error));
        return OK;
    }
    DIR *stream = opendir(folder.path);
    if (!stream)
        return errno == EACCES ? OK : error_system(error, errno, "%s: cannot list", folder.path);
    enum status status;
    const struct dirent *entry;
    do {
        status = listing_next(stream, folder.path, &entry, error);
        if (entry)
            status = test(context, folder.path, entry->d_name, found, error);
    } while (status == OK && entry && !*found);
    closedir(stream);
    return status;
}

static enum status find_subfolder(struct candidate_folder folder, const char *name,
                                  struct place *place, bool *found, struct error *error)
{
    *found = false;
    if (folder.listing && !listing_has(*folder.listing, name))
        return OK;
    if (find_in(folder.path, name, place, error) != OK)
        return error_is_absence(error) || error->status == ERR_DENIED ? OK : error->status;
    *found = S_ISDIR(place->facts.mode);
    return OK;
}

static bool has_type(const char *folder, const char *name, mode_t type)
{
    struct place place;
    struct error ignored;
    return find_in(folder, name, &place, &ignored) == OK && (place.facts.mode & S_IFMT) == type;
}

/* Paimon's own files have no extension. */
static enum status is_paimon_file(void *pattern, const char *folder, const char *name, bool *found,
                                  struct error *error)
{
    (void)error;
    *found = matches(pattern, name) && !strchr(name, '.') && has_type(folder, name, S_IFREG);
    return OK;
}

/* Any folder may have a snapshot/ or a schema/, so it takes two of the three. */
static enum status is_paimon(struct candidate_folder folder, bool *found, struct error *error)
{
    static const char *const marks[][2] = {
        {"schema", "schema-[0-9]*"}, {"snapshot", "snapshot-[0-9]*"}, {"manifest", "manifest-*"}};
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        struct place place;
        TRY(find_subfolder(folder, marks[i][0], &place, found, error));
        if (*found)
            TRY(find_entry((struct candidate_folder){.path = place.path}, is_paimon_file,
                           (void *)marks[i][1], found, error));
        count += *found;
    }
    *found = count >= 2;
    return OK;
}

/* A gzipped one is taken at its word, and so is one that cannot be read: the table then says so. */
static enum status holds_iceberg_metadata(const char *folder, const char *name, bool *found,
                                          struct error *error)
{
    struct place place;
    struct buffer text = {0};
    enum status status = find_in(folder, name, &place, error);
    if (status == OK)
        status = source_read_whole(place.path, MAX_LOG_BYTES, &text, error);
    *found = status != OK || text.size == 0 || text.data[0] == '\x1f' ||
             memmem(text.data, text.size, "\"format-version\"", strlen("\"format-version\""));
    buffer_release(&text);
    return status == ERR_MEMORY || status == ERR_CANCELLED ? status : OK;
}

/* Other programs name files *.metadata.json too, so it takes a second mark. */
struct iceberg_marks {
    bool has_metadata;
    bool has_snapshot;
    bool has_avro;
    bool has_read_one;
};

static enum status has_iceberg_names(void *context, const char *folder, const char *name,
                                     bool *found, struct error *error)
{
    (void)folder, (void)error;
    struct iceberg_marks *marks = context;
    marks->has_metadata |= recognize_metadata_name(name);
    marks->has_snapshot |= matches("snap-*.avro", name) || strcmp(name, ICEBERG_VERSION_HINT) == 0;
    marks->has_avro |= name_ends_with(name, ".avro");
    *found = marks->has_metadata && marks->has_snapshot;
    return OK;
}

/* Without manifests there are no rows at stake, so one file is enough to read. */
static enum status has_iceberg_content(void *context, const char *folder, const char *name,
                                       bool *found, struct error *error)
{
    struct iceberg_marks *marks = context;
    if (!recognize_metadata_name(name) || (marks->has_read_one && !marks->has_avro))
        return OK;
    marks->has_read_one = true;
    return holds_iceberg_metadata(folder, name, found, error);
}

static enum status is_iceberg_log(struct candidate_folder folder, bool *found, struct error *error)
{
    struct iceberg_marks marks = {0};
    TRY(find_entry(folder, has_iceberg_names, &marks, found, error));
    return *found || !marks.has_metadata
               ? OK
               : find_entry(folder, has_iceberg_content, &marks, found, error);
}

/* Paimon's writers, like Delta's, can also keep Iceberg metadata, which lags behind. */
static enum status is_iceberg(struct candidate_folder folder, bool *found, struct error *error)
{
    struct place log;
    bool paimon = false;
    TRY(find_subfolder(folder, ICEBERG_LOG_FOLDER, &log, found, error));
    if (*found)
        TRY(is_iceberg_log((struct candidate_folder){.path = log.path}, found, error));
    if (*found)
        TRY(is_paimon(folder, &paimon, error));
    *found &= !paimon;
    return OK;
}

static enum status has_layout(struct candidate_folder folder, enum folder_layout layout,
                              bool *found, struct error *error)
{
    *found = false;
    switch (layout) {
    case LAYOUT_DELTA:
        return holds(folder, DELTA_LOG_FOLDER, found, error);
    case LAYOUT_ICEBERG:
        return is_iceberg(folder, found, error);
    case LAYOUT_HUDI:
        return holds(folder, ".hoodie", found, error);
    case LAYOUT_PAIMON:
        return is_paimon(folder, found, error);
    case LAYOUT_ICEBERG_LOG:
        return folder.listing ? is_iceberg_log(folder, found, error) : OK;
    case LAYOUT_SPARK_STREAM:
        return holds(folder, SPARK_LOG_FOLDER, found, error);
    case LAYOUT_HIVE_TRANSACTION:
        *found = is_hive_transaction(path_last_name(folder.path));
        break;
    case LAYOUT_PLAIN:
        break;
    }
    return OK;
}

static enum status find_layout(struct candidate_folder folder, enum folder_layout last,
                               enum folder_layout *layout, struct error *error)
{
    for (*layout = LAYOUT_DELTA; *layout <= last; ++*layout) {
        bool found;
        TRY(has_layout(folder, *layout, &found, error));
        if (found)
            return OK;
    }
    *layout = LAYOUT_PLAIN;
    return OK;
}

enum status recognize_layout(const char *folder, const struct listing *listing,
                             enum folder_layout *layout, struct error *error)
{
    return find_layout((struct candidate_folder){folder, listing}, LAYOUT_SPARK_STREAM, layout,
                       error);
}

enum status recognize_lake(const char *folder, enum folder_layout *layout, struct error *error)
{
    return find_layout((struct candidate_folder){.path = folder}, LAYOUT_ICEBERG, layout, error);
}

static enum status is_partition_folder(void *context, const char *folder, const char *name,
                                       bool *found, struct error *error)
{
    (void)context, (void)error;
    *found = recognize_partition_name(name) && has_type(folder, name, S_IFDIR);
    return OK;
}

bool recognize_one_table(const char *folder)
{
    const struct candidate_folder candidate = {.path = folder};
    const char *name = path_last_name(folder);
    bool found;
    struct error ignored;
    if (file_kind_of_name(name) == FILE_PARQUET ||
        (holds(candidate, "_SUCCESS", &found, &ignored) == OK && found) ||
        (holds(candidate, SPARK_LOG_FOLDER, &found, &ignored) == OK && found))
        return true;
    return !recognize_partition_name(name) &&
           find_entry(candidate, is_partition_folder, NULL, &found, &ignored) == OK && found;
}
