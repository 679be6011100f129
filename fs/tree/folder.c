/* Mirrored folders, and what stands in for the files of a lake. */

#include <errno.h>

#include "dataset/dataset.h"
#include "dataset/file_kind.h"
#include "dataset/recognize.h"
#include "fs/tree/internal.h"
#include "table/step.h"

/* What a real entry becomes. */
struct mirror {
    enum node_kind kind;
    char path[PATH_MAX];
    struct place target;
};

static enum status fail_missing(const struct call *call)
{
    return FAIL(call->error, ERR_NOT_FOUND, "no such file or folder");
}

static bool is_unreachable(const struct error *error)
{
    return error->status == ERR_DENIED || error_is_absence(error) ||
           error->system_code == ENAMETOOLONG || error->system_code == ENOTCONN;
}

/* A link with a Parquet name that leads nowhere is a broken table, so that no glob skips it. */
static enum status mirror_dead_link(const struct call *call, const char *name,
                                    struct mirror *mirror)
{
    bool unreachable = is_unreachable(call->error);
    if (unreachable && file_kind_of_name(name) == FILE_PARQUET && !place_is_shunned(mirror->path) &&
        file_facts_of_link(mirror->path, &mirror->target.facts) &&
        S_ISLNK(mirror->target.facts.mode)) {
        mirror->kind = NODE_FILE_TABLE;
        return OK;
    }
    if (unreachable && call->error->status != ERR_DENIED)
        return fail_missing(call);
    return error_prefix(call->error, "%s", mirror->path);
}

static bool is_hidden_folder(const char *name)
{
    return file_is_hidden(name) && !recognize_partition_name(name);
}

/* A file that is not Parquet shows unless it, or a folder above it such as .git/, is hidden. */
static bool shows_other_file(const struct node *folder, const char *name)
{
    for (; folder->parent; folder = folder->parent) {
        if (is_hidden_folder(folder->name))
            return false;
    }
    return !file_is_hidden(name);
}

/* Opens the file only if its name does not settle what it is. */
static enum status mirror_entry(const struct call *call, const struct node *folder,
                                const char *name, struct mirror *mirror)
{
    TRY(place_join(folder->detail, name, mirror->path, call->error));
    if (call_find(call, mirror->path, 0, &mirror->target) != OK)
        return mirror_dead_link(call, name, mirror);

    mirror->kind = S_ISDIR(mirror->target.facts.mode) ? NODE_FOLDER : NODE_FILE_TABLE;
    if (mirror->kind == NODE_FOLDER)
        return OK;
    enum file_kind kind = file_kind_of_name(name);
    if (kind == FILE_UNSETTLED && S_ISREG(mirror->target.facts.mode)) {
        if (call->request->user)
            TRY(call_find(call, mirror->path, R_OK, &mirror->target));
        if (file_kind_of_content(mirror->target.path, &kind, call->error) != OK &&
            !is_unreachable(call->error))
            return call->error->status;
    }
    if (kind == FILE_PARQUET)
        return OK;
    mirror->kind = NODE_SOURCE_FILE;
    return S_ISREG(mirror->target.facts.mode) && shows_other_file(folder, name)
               ? OK
               : fail_missing(call);
}

static bool is_entry_of_tables(const char *name)
{
    struct span stem;
    enum format format;
    return step_is_name(name) || (format_split(name, &stem, &format) && span_is(stem, TABLE_STEM));
}

static enum status lookup_mirrored(const struct call *call, struct node *folder, const char *name,
                                   struct node **child)
{
    struct mirror mirror;
    enum status status = mirror_entry(call, folder, name, &mirror);
    if (status == ERR_NOT_FOUND && is_entry_of_tables(name))
        return FAIL(call->error, status,
                    "no such file or folder; for all the Parquet files here, write " ALL_NAME "/%s",
                    name);
    TRY(status);
    struct node_facts facts = node_facts_of(&mirror.target.facts);
    const char *path = mirror.kind == NODE_FOLDER ? mirror.target.path : mirror.path;
    struct node_plan plan = {.kind = mirror.kind, .name = name, .detail = path, .facts = &facts};
    if (mirror.kind == NODE_SOURCE_FILE)
        plan.version.table = file_version(mirror.target.path, &mirror.target.facts);
    return node_new(folder, &plan, child, call->error);
}

enum status folder_enter(const struct call *call, const struct node *node, int wanted,
                         struct place *place)
{
    return call_find_source(call, node_origin(node)->detail, wanted, place);
}

enum status folder_new_stand_in(const struct call *call, struct node *parent, enum node_kind kind,
                                const char *name, struct node **child)
{
    struct place place;
    TRY(folder_enter(call, parent, X_OK, &place));
    struct node_facts facts = node_facts_of(&place.facts);
    struct node_plan plan = {.kind = kind, .name = name, .facts = &facts};
    return node_new(parent, &plan, child, call->error);
}

/* In a plain folder _all repeats the files beside it, so it is listed as a link, if at all. */
static bool lists_all(const struct call *call, const struct node *folder)
{
    return !call->tree->options.list_table_only && recognize_one_table(folder->detail);
}

enum status folder_lookup(const struct call *call, struct node *folder, const char *name,
                          struct node **child)
{
    struct place place;
    if (call->request->user)
        TRY(folder_enter(call, folder, X_OK, &place));
    bool is_lake;
    TRY(dataset_is_lake(folder->detail, &is_lake, call->error));
    if (!is_lake && strcmp(name, ALL_NAME) == 0 && lists_all(call, folder))
        return link_new(call, folder, name, NULL, child);
    if (strcmp(link_name_of(name), ALL_NAME) == 0)
        return folder_new_stand_in(call, folder, NODE_ALL_TABLE, name, child);
    if (!is_lake)
        return lookup_mirrored(call, folder, name, child);
    if (strcmp(name, VERSIONS_NAME) == 0)
        return folder_new_stand_in(call, folder, NODE_VERSIONS, name, child);
    return FAIL(call->error, ERR_NOT_FOUND,
                "a Delta or Iceberg table has only " ALL_NAME "/ and " VERSIONS_NAME "/");
}

/* Such a link can be entered but is not listed, so that a walk ends. */
static bool leads_back(const struct node *folder, const struct mirror *mirror)
{
    for (const struct node *above = folder; above; above = above->parent) {
        if (strcmp(above->detail, mirror->target.path) == 0)
            return true;
    }
    return false;
}

static bool is_plain_folder(const struct node *folder, const struct dirent *entry)
{
    struct error ignored;
    char path[PATH_MAX];
    return entry->d_type == DT_DIR &&
           place_join(folder->detail, entry->d_name, path, &ignored) == OK &&
           !place_is_shunned(path);
}

/* Most entries need no system call, so that a large folder lists as fast as at the source. */
static enum status list_entry(const struct call *call, const struct node *folder,
                              const struct dirent *entry, const struct lister *lister)
{
    const char *name = entry->d_name;
    if (is_hidden_folder(name) || (entry->d_type == DT_REG && file_is_hidden(name)))
        return OK;
    enum file_kind kind = file_kind_of_name(name);
    bool lists_others = !call->tree->options.list_table_only && shows_other_file(folder, name);
    if (is_plain_folder(folder, entry) || (entry->d_type == DT_REG && kind == FILE_PARQUET))
        return lister_add(lister, name, S_IFDIR, call->error);
    if (entry->d_type == DT_REG && kind == FILE_OTHER)
        return lists_others ? lister_add(lister, name, S_IFREG, call->error) : OK;
    if (entry->d_type == DT_REG && lists_others && !call->request->user)
        return lister_add(lister, name, 0, call->error);

    struct mirror mirror;
    enum status status = mirror_entry(call, folder, name, &mirror);
    if (status != OK)
        return status == ERR_NOT_FOUND || is_unreachable(call->error) ? OK : status;
    if (mirror.kind == NODE_SOURCE_FILE)
        return lists_others ? lister_add(lister, name, S_IFREG, call->error) : OK;
    return mirror.kind == NODE_FOLDER && leads_back(folder, &mirror)
               ? OK
               : lister_add(lister, name, S_IFDIR, call->error);
}

static enum status list_entries(const struct call *call, const struct node *folder,
                                const struct place *checked, DIR *stream,
                                const struct lister *lister)
{
    struct file_facts opened;
    if (call->request->user &&
        (!file_facts_of_open(dirfd(stream), &opened) || !file_is_same(&opened, &checked->facts)))
        return access_refuse(call->error);

    for (;;) {
        TRY(waiter_check(call->error));
        const struct dirent *entry;
        TRY(listing_next(stream, folder->detail, &entry, call->error));
        if (!entry)
            return OK;
        TRY(list_entry(call, folder, entry, lister));
    }
}

enum status folder_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct place place;
    TRY(folder_enter(call, folder, R_OK | X_OK, &place));
    bool is_lake;
    TRY(dataset_is_lake(folder->detail, &is_lake, call->error));
    if (is_lake) {
        TRY(lister_add(lister, ALL_NAME, S_IFDIR, call->error));
        return call->tree->options.list_table_only
                   ? OK
                   : lister_add(lister, VERSIONS_NAME, S_IFDIR, call->error);
    }
    if (lists_all(call, folder))
        TRY(lister_add(lister, ALL_NAME, S_IFLNK, call->error));

    DIR *stream = opendir(folder->detail);
    if (!stream)
        return error_system(call->error, errno, "%s: cannot list", folder->detail);
    enum status status = list_entries(call, folder, &place, stream, lister);
    closedir(stream);
    return status;
}
