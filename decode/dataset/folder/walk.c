#include "dataset/folder/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/place.h"
#include "dataset/bounds.h"
#include "dataset/recognize.h"

struct walker {
    struct walk *walk;
    struct cache *cache;
    size_t entries_seen;
};

/* A file or folder, and the folders through which the walk came to it. */
struct stop {
    const struct stop *parent;
    const char *name;
    const char *path;
    unsigned depth;
};

static enum status enter_folder(struct walker *walker, const struct stop *stop,
                                struct error *error);

static enum status add_member(struct walk *walk, struct member member, struct error *error)
{
    buffer_append(&walk->member_list, &member, sizeof member);
    if (walk->member_list.failed)
        table_release(&member.lake);
    return buffer_check(&walk->member_list, error);
}

/* Entering a folder that holds one which is being walked would come back to that one. */
static bool closes_loop(const struct stop *stop)
{
    for (const struct stop *above = stop->parent; above; above = above->parent) {
        if (path_below(stop->path, above->path))
            return true;
    }
    return false;
}

static bool is_link(const char *path)
{
    struct file_facts facts;
    return !place_is_shunned(path) && file_facts_of_link(path, &facts) && S_ISLNK(facts.mode);
}

/* Sets the stop's real path and `facts`, or leaves `facts` alone if there is nothing to see. */
static enum status examine(struct walk *walk, struct stop *stop, const char *name,
                           struct file_facts *facts, struct error *error)
{
    if (path_resolve(&stop->path, true, &walk->arena, facts, error) == OK)
        return OK;
    if (!error_is_absence(error))
        return error_prefix(error, "%s", stop->path);
    if ((dataset_has_parquet_name(name) || recognize_partition_name(name)) && is_link(stop->path))
        return FAIL(error, ERR_CORRUPT, "%s: the symbolic link leads to no file", stop->path);
    return OK;
}

static enum status visit_entry(struct walker *walker, const struct stop *folder, const char *name,
                               struct error *error)
{
    struct walk *walk = walker->walk;
    struct stop stop = {folder, path_join(folder->name, name, &walk->arena),
                        path_join(folder->path, name, &walk->arena), folder->depth + 1};
    if (!stop.name || !stop.path)
        return arena_error(&walk->arena, error);
    struct file_facts facts = {0};
    TRY(examine(walk, &stop, name, &facts, error));
    if (S_ISDIR(facts.mode))
        return closes_loop(&stop) ? OK : enter_folder(walker, &stop, error);

    bool wanted = facts.mode && dataset_has_parquet_name(name);
    if (S_ISREG(facts.mode) && !strchr(name, '.'))
        TRY(recognize_parquet_magic(stop.path, &wanted, error));
    if (!wanted)
        return OK;
    return add_member(walk, (struct member){stop.name, stop.path, .facts = facts}, error);
}

static bool may_matter(struct listing_entry entry)
{
    if (entry.name[0] == '_' || entry.name[0] == '.')
        return false;
    return entry.type != DT_REG || !strchr(entry.name, '.') || dataset_has_parquet_name(entry.name);
}

static enum status visit_listing(struct walker *walker, const struct stop *stop,
                                 struct listing listing, struct error *error)
{
    enum dataset_kind kind = DATASET_FOLDER;
    if (stop->parent &&
        (listing_has(listing, DELTA_LOG_FOLDER) || listing_has(listing, ICEBERG_LOG_FOLDER)))
        TRY(dataset_find_kind(stop->path, &kind, error));
    if (kind != DATASET_FOLDER) {
        struct member member = {.name = stop->name, .path = stop->path};
        TRY(dataset_open(walker->cache, stop->path, NULL, &member.lake, error));
        return add_member(walker->walk, member, error);
    }
    if (listing_has(listing, ".hoodie"))
        return FAIL(error, ERR_UNSUPPORTED,
                    "%s: Apache Hudi tables are not supported; their files hold replaced rows too",
                    stop->path);

    for (size_t i = 0; i < listing.count; i++) {
        if (!may_matter(listing.entries[i]))
            continue;
        if (++walker->entries_seen > MAX_DATASET_FILES)
            return FAIL(error, ERR_LIMIT, "%s: the table has more than the limit of %d files",
                        stop->path, MAX_DATASET_FILES);
        TRY(waiter_check(error));
        TRY(visit_entry(walker, stop, listing.entries[i].name, error));
    }
    return OK;
}

static enum status enter_folder(struct walker *walker, const struct stop *stop, struct error *error)
{
    if (stop->depth > MAX_FOLDER_DEPTH)
        return FAIL(error, ERR_LIMIT, "%s: folders nest deeper than the limit of %d", stop->path,
                    MAX_FOLDER_DEPTH);
    buffer_append(&walker->walk->folder_list, (const void *)&stop->path, sizeof stop->path);
    TRY(buffer_check(&walker->walk->folder_list, error));

    struct arena names = {0};
    struct listing listing;
    enum status status = listing_read(stop->path, &names, &listing, error);
    if (status == OK)
        status = visit_listing(walker, stop, listing, error);
    else if (stop->parent && error->system_code == ENOENT)
        status = OK; /* removed since its parent was listed */
    arena_release(&names);
    return status;
}

static int compare_members(const void *a, const void *b)
{
    return path_compare_naturally(((const struct member *)a)->name,
                                  ((const struct member *)b)->name);
}

enum status walk_folder(struct walk *walk, struct cache *cache, const char *folder,
                        struct error *error)
{
    struct walker walker = {.walk = walk, .cache = cache};
    struct stop top = {.name = "",
                       .path = (const char *)arena_copy(&walk->arena, span_of(folder)).data};
    struct file_facts facts;
    if (!top.path)
        return arena_error(&walk->arena, error);
    if (path_resolve(&top.path, false, &walk->arena, &facts, error) != OK)
        return error_prefix(error, "%s", folder);
    TRY(enter_folder(&walker, &top, error));
    if (walk_member_count(walk))
        qsort(walk_members(walk), walk_member_count(walk), sizeof(struct member), compare_members);
    return OK;
}

void walk_release(struct walk *walk)
{
    for (size_t i = 0; i < walk_member_count(walk); i++)
        table_release(&walk_members(walk)[i].lake);
    buffer_release(&walk->member_list);
    buffer_release(&walk->folder_list);
    arena_release(&walk->arena);
}

static enum status visit_folders(const struct walk *walk, table_source_fn *visit, void *context,
                                 struct error *error)
{
    const char *const *folders = (const char *const *)walk->folder_list.data;
    for (size_t i = 0; i < walk->folder_list.size / sizeof *folders; i++)
        TRY(visit(context, folders[i], NULL, error));
    return OK;
}

struct digest walk_id(const struct walk *walk)
{
    struct digest id = {0};
    digest_add_text(&id, "folder");
    const char *const *folders = (const char *const *)walk->folder_list.data;
    for (size_t i = 0; i < walk->folder_list.size / sizeof *folders; i++)
        digest_add_text(&id, folders[i]);
    for (size_t i = 0; i < walk_member_count(walk); i++) {
        const struct member *member = &walk_members(walk)[i];
        digest_add_text(&id, member->name);
        digest_add_digest(&id, member->lake ? member->lake->id
                                            : file_version(member->path, &member->facts));
    }
    return id;
}

enum status walk_visit_sources(const struct walk *walk, table_source_fn *visit, void *context,
                               struct error *error)
{
    TRY(visit_folders(walk, visit, context, error));
    for (size_t i = 0; i < walk_member_count(walk); i++) {
        const struct member *member = &walk_members(walk)[i];
        TRY(member->lake ? table_visit_sources(member->lake, visit, context, error)
                         : visit(context, member->path, &member->facts, error));
    }
    return OK;
}
