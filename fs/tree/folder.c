/* Mirrored folders, and what stands in for the files of a lake. */

#include <dirent.h>
#include <errno.h>

#include "dataset/dataset.h"
#include "dataset/file_kind.h"
#include "fs/tree/tables.h"

#define HISTORY_NAME "history.csv"

/* What a real entry becomes. */
struct mirror {
    enum node_kind kind;
    char path[PATH_MAX];
    struct place target;
};

static enum status fail_missing(const struct call *call)
{
    return FAIL(call->error, ERR_NOT_FOUND, "no such Parquet file or folder");
}

static bool is_unreachable(const struct error *error)
{
    int code = error->system_code;
    return error->status == ERR_DENIED || code == ENOENT || code == ENOTDIR || code == ELOOP ||
           code == ENAMETOOLONG || code == ENOTCONN;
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
    return kind == FILE_PARQUET ? OK : fail_missing(call);
}

static enum status lookup_mirrored(const struct call *call, struct node *folder, const char *name,
                                   struct node **child)
{
    struct mirror mirror;
    TRY(mirror_entry(call, folder, name, &mirror));
    struct node_facts facts = node_facts_of(&mirror.target.facts);
    const char *path = mirror.kind == NODE_FOLDER ? mirror.target.path : mirror.path;
    struct node_plan plan = {.kind = mirror.kind, .name = name, .detail = path, .facts = &facts};
    return node_new(folder, &plan, child, call->error);
}

/* The caller needs the rights `wanted` on the real folder. */
static enum status enter_folder(const struct call *call, const struct node *folder, int wanted,
                                struct place *place)
{
    return call_find_source(call, node_origin(folder)->detail, wanted, place);
}

static enum status new_stand_in(const struct call *call, struct node *folder, enum node_kind kind,
                                const char *name, struct node **child)
{
    struct place place;
    TRY(enter_folder(call, folder, X_OK, &place));
    struct node_facts facts = node_facts_of(&place.facts);
    struct node_plan plan = {.kind = kind, .name = name, .facts = &facts};
    return node_new(folder, &plan, child, call->error);
}

enum status folder_lookup(const struct call *call, struct node *folder, const char *name,
                          struct node **child)
{
    if (strcmp(name, ALL_NAME) == 0)
        return new_stand_in(call, folder, NODE_ALL_TABLE, name, child);

    struct place place;
    if (call->request->user)
        TRY(enter_folder(call, folder, X_OK, &place));
    enum dataset_kind kind;
    TRY(dataset_find_kind(folder->detail, &kind, call->error));
    if (kind == DATASET_FOLDER)
        return lookup_mirrored(call, folder, name, child);
    if (strcmp(name, VERSIONS_NAME) == 0)
        return new_stand_in(call, folder, NODE_VERSIONS, name, child);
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

/* Whether the entry's name and type settle what it is, with no stat(). */
static bool is_plain_entry(const struct node *folder, const struct dirent *entry)
{
    if (entry->d_type == DT_REG)
        return file_kind_of_name(entry->d_name) == FILE_PARQUET;
    struct error ignored;
    char path[PATH_MAX];
    return entry->d_type == DT_DIR &&
           place_join(folder->detail, entry->d_name, path, &ignored) == OK &&
           !place_is_shunned(path);
}

static enum status list_entry(const struct call *call, const struct node *folder,
                              const struct dirent *entry, const struct lister *lister)
{
    const char *name = entry->d_name;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, ALL_NAME) == 0 ||
        (!folder->parent && strcmp(name, CONTROL_NAME) == 0))
        return OK;

    if (!is_plain_entry(folder, entry)) {
        struct mirror mirror;
        enum status status = mirror_entry(call, folder, name, &mirror);
        if (status != OK)
            return status == ERR_NOT_FOUND || is_unreachable(call->error) ? OK : status;
        if (mirror.kind == NODE_FOLDER && leads_back(folder, &mirror))
            return OK;
    }
    return lister_add(lister, name, true, call->error);
}

static enum status list_entries(const struct call *call, const struct node *folder,
                                const struct place *checked, DIR *stream,
                                const struct lister *lister)
{
    struct file_facts opened;
    if (call->request->user &&
        (!file_facts_of_open(dirfd(stream), &opened) || opened.device != checked->facts.device ||
         opened.inode != checked->facts.inode))
        return access_refuse(call->error);

    for (;;) {
        TRY(waiter_check(call->error));
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry)
            return errno ? error_system(call->error, errno, "%s: cannot list", folder->detail) : OK;
        TRY(list_entry(call, folder, entry, lister));
    }
}

enum status folder_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct place place;
    TRY(enter_folder(call, folder, R_OK | X_OK, &place));
    enum dataset_kind kind;
    TRY(dataset_find_kind(folder->detail, &kind, call->error));
    if (kind != DATASET_FOLDER) {
        TRY(lister_add(lister, ALL_NAME, true, call->error));
        return call->tree->options.list_table_only
                   ? OK
                   : lister_add(lister, VERSIONS_NAME, true, call->error);
    }
    /* With list=table each row is listed once, in its own file. */
    if (!call->tree->options.list_table_only && dataset_is_one_table(folder->detail))
        TRY(lister_add(lister, ALL_NAME, true, call->error));

    DIR *stream = opendir(folder->detail);
    if (!stream)
        return error_system(call->error, errno, "%s: cannot list", folder->detail);
    enum status status = list_entries(call, folder, &place, stream, lister);
    closedir(stream);
    return status;
}

/* The history changes with the files that it is read from. */
static enum status add_to_version(void *context, const char *path, const struct file_facts *facts,
                                  struct error *error)
{
    (void)error;
    if (facts)
        digest_add_digest(context, file_version(path, facts));
    else
        digest_add_text(context, path);
    return OK;
}

static enum status check_history(const struct call *call, const char *lake, struct digest *version)
{
    if (call->request->user &&
        dataset_visit_history_sources(lake, tables_check_source, (void *)call, call->error) != OK)
        return access_refuse(call->error);
    return dataset_visit_history_sources(lake, add_to_version, version, call->error);
}

static enum status lookup_history(const struct call *call, struct node *folder, struct node **child)
{
    struct place place;
    TRY(enter_folder(call, folder, R_OK | X_OK, &place));
    struct node_facts facts = node_facts_of(&place.facts);
    struct node_plan plan = {.kind = NODE_HISTORY, .name = HISTORY_NAME, .facts = &facts};
    enum status status = check_history(call, place.path, &plan.version.table);
    if (status != OK && !tree_is_fault(call->error))
        return status;
    return node_new(folder, &plan, child, call->error);
}

enum status history_content(const struct call *call, const struct node *file,
                            struct content **content)
{
    const char *lake = node_origin(file)->detail;
    struct buffer text = {0};
    struct digest version = {0};
    enum status status = dataset_history(call->tree->cache, lake, &text, call->error);
    if (status == OK)
        status = check_history(call, lake, &version);
    if (status == OK && !digest_equal(version, file->version.table))
        status = FAIL(call->error, ERR_CHANGED, "%s: changed while it was being read", lake);
    if (status == OK)
        status = content_from_buffer(&text, content, call->error);
    buffer_release(&text);
    return status;
}

enum status versions_lookup(const struct call *call, struct node *folder, const char *name,
                            struct node **child)
{
    if (strcmp(name, HISTORY_NAME) == 0)
        return lookup_history(call, folder, child);

    struct node *version;
    TRY(new_stand_in(call, folder, NODE_VERSION_TABLE, name, &version));
    enum status status = table_folder_confirm(call, version, child);

    /* Which versions exist is the log's secret. */
    struct error ignored;
    if (status == ERR_NOT_FOUND && call->request->user &&
        dataset_visit_history_sources(node_origin(folder)->detail, tables_check_source,
                                      (void *)call, &ignored) != OK)
        return access_refuse(call->error);
    return status;
}

enum status versions_list(const struct call *call, struct node *folder, const struct lister *lister)
{
    struct place place;
    TRY(enter_folder(call, folder, R_OK | X_OK, &place));
    return lister_add(lister, HISTORY_NAME, false, call->error);
}
