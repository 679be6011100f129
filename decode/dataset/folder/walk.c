#include "dataset/folder/walk.h"

#include <errno.h>
#include <stdlib.h>

#include "base/place.h"
#include "dataset/bounds.h"
#include "dataset/common.h"
#include "dataset/digest_map.h"
#include "dataset/file_kind.h"
#include "dataset/folder/commit_markers.h"
#include "dataset/folder/spark_log.h"
#include "dataset/recognize.h"

#define HOLDS_DEAD_ROWS "its files may hold deleted or replaced rows"
#define NOT_SUPPORTED "which is not supported: " HOLDS_DEAD_ROWS ". " EXPORT_ADVICE

struct walk_source {
    const char *path;
    struct file_facts facts; /* zero for a folder */
};

struct walker {
    struct folder_walk *walk;
    struct cache *cache;
    const char *source;
    size_t entries_seen;
    struct arena scratch;
    struct digest_map committed; /* by name: whether Spark's log counts the file */
    const char *log_prefix;      /* the name of the folder for which such a log is being read */
    struct digest_map lake_paths;
};

/* A file or folder, and the folders through which the walk came to it. */
struct walk_entry {
    const struct walk_entry *parent;
    const char *name;
    const char *path;
    unsigned depth;
    bool is_linked;    /* `path` is not in the parent's, so nothing is known of what lies above */
    bool is_in_stream; /* only committed files count */
    struct commit_markers markers;
};

static enum status enter_folder(struct walker *walker, struct walk_entry *folder,
                                struct error *error);

static enum status add_member(struct folder_walk *walk, struct member member, struct error *error)
{
    buffer_append(&walk->member_list, &member, sizeof member);
    if (walk->member_list.failed)
        table_release(&member.lake);
    return buffer_check(&walk->member_list, error);
}

static enum status add_source(void *context, const char *path, const struct file_facts *facts,
                              struct error *error)
{
    struct folder_walk *walk = ((struct walker *)context)->walk;
    struct walk_source source = {.path = arena_string(&walk->arena, span_of(path))};
    if (!source.path)
        return arena_error(&walk->arena, error);
    if (facts)
        source.facts = *facts;
    buffer_append(&walk->source_list, &source, sizeof source);
    return buffer_check(&walk->source_list, error);
}

static enum status note(struct walker *walker, struct digest_map *map, const char *text,
                        uint64_t number, struct error *error)
{
    uint64_t *slot =
        text ? digest_map_insert(map, digest_key(0, span_of(text)), 0, &walker->scratch) : NULL;
    if (!slot)
        return arena_error(&walker->scratch, error);
    *slot = number;
    return OK;
}

static bool is_noted(const struct digest_map *map, const char *text)
{
    const uint64_t *number = digest_map_find(map, digest_key(0, span_of(text)));
    return number && *number;
}

static enum status note_committed(void *context, const char *name, bool is_live,
                                  struct error *error)
{
    struct walker *walker = context;
    return note(walker, &walker->committed, path_join(walker->log_prefix, name, &walker->scratch),
                is_live, error);
}

/* `top` is where the layout was found: the folder itself, or one above it. */
static enum status heed_layout(struct walker *walker, struct walk_entry *folder, const char *top,
                               enum folder_layout layout, struct error *error)
{
    if (layout == LAYOUT_PLAIN)
        return OK;
    if (layout == LAYOUT_SPARK_STREAM) {
        folder->is_in_stream = true;
        walker->log_prefix = folder->name;
        return spark_log_read(top, path_below(top, folder->path),
                              (struct spark_log_visitor){add_source, note_committed, walker},
                              error);
    }
    if (layout == LAYOUT_DELTA || layout == LAYOUT_ICEBERG)
        return FAIL(error, ERR_UNSUPPORTED, "%s: part of %s, so " HOLDS_DEAD_ROWS "; read %s/_all",
                    folder->path, recognize_layout_name(layout), top);
    return FAIL(error, ERR_UNSUPPORTED, "%s: belongs to %s, " NOT_SUPPORTED, top,
                recognize_layout_name(layout));
}

/* Only the nearest table counts. A stream writes to no folders but its partitions. */
static enum status look_above(struct walker *walker, struct walk_entry *folder, struct error *error)
{
    char top[PATH_MAX];
    enum folder_layout layout = LAYOUT_PLAIN;
    TRY(place_join(folder->path, "", top, error));
    top[strlen(top) - 1] = '\0';
    bool in_partition = true;
    for (char *slash; layout == LAYOUT_PLAIN && (slash = strrchr(top, '/'));) {
        in_partition = in_partition && strchr(slash, '=');
        *slash = '\0';
        TRY(recognize_layout(*top ? top : "/", NULL, &layout, error));
        if (layout == LAYOUT_SPARK_STREAM && !in_partition)
            layout = LAYOUT_PLAIN;
    }
    return heed_layout(walker, folder, *top ? top : "/", layout, error);
}

/* Entering a folder that holds one which is being walked would come back to that one. */
static bool closes_loop(const struct walk_entry *folder)
{
    for (const struct walk_entry *above = folder->parent; above; above = above->parent) {
        if (path_below(folder->path, above->path))
            return true;
    }
    return false;
}

static bool is_link(const char *path)
{
    struct file_facts facts;
    return !place_is_shunned(path) && file_facts_of_link(path, &facts) && S_ISLNK(facts.mode);
}

/* Sets the entry's real path and `facts`, or leaves `facts` alone if there is nothing to see. */
static enum status examine(struct folder_walk *walk, struct walk_entry *entry, const char *name,
                           struct file_facts *facts, struct error *error)
{
    const char *path = entry->path;
    if (path_resolve(&entry->path, true, &walk->arena, facts, error) == OK) {
        entry->is_linked = entry->path != path;
        return OK;
    }
    if (!error_is_absence(error))
        return error_prefix(error, "%s", path);
    if ((file_kind_of_name(name) == FILE_PARQUET || recognize_partition_name(name)) &&
        is_link(path))
        return FAIL(error, ERR_CORRUPT, "%s: the symbolic link leads to no file; mend or remove it",
                    path);
    return OK;
}

static enum status leave_out(struct folder_walk *walk, const struct walk_entry *folder,
                             const char *name, bool is_folder, struct error *error)
{
    return left_out_add(&walk->left_out, folder->name, name, is_folder, &walk->arena, error);
}

static enum status visit_file(struct walker *walker, const struct walk_entry *file,
                              const char *name, const struct file_facts *facts, struct error *error)
{
    enum file_kind kind = file_kind_of_name(name);
    if (!facts->mode || file_is_hidden(name) || commit_markers_hide(&file->parent->markers, name) ||
        (file->is_in_stream && !is_noted(&walker->committed, file->name)))
        kind = FILE_OTHER;
    if (kind == FILE_UNSETTLED && S_ISREG(facts->mode) &&
        file_kind_of_content(file->path, &kind, error) != OK && !error_is_absence(error))
        return error->status;
    if (kind != FILE_PARQUET)
        return leave_out(walker->walk, file->parent, name, false, error);

    const char *owner = recognize_data_file_name(name);
    if (owner)
        return FAIL(error, ERR_UNSUPPORTED, "%s: by its name this belongs to %s, " NOT_SUPPORTED,
                    file->path, owner);
    return add_member(walker->walk, (struct member){file->name, file->path, .facts = *facts},
                      error);
}

static enum status visit_entry(struct walker *walker, const struct walk_entry *folder,
                               struct listing_entry listed, struct error *error)
{
    struct folder_walk *walk = walker->walk;
    const char *name = listed.name;
    /* Spark writes a column called _src to folders called _src=a. */
    if ((file_is_hidden(name) && !recognize_partition_name(name)) ||
        (listed.type == DT_REG && file_kind_of_name(name) == FILE_OTHER))
        return leave_out(walk, folder, name, listed.type == DT_DIR, error);
    if (++walker->entries_seen > MAX_DATASET_FILES)
        return fail_too_many_files(folder->path, error);

    struct walk_entry entry = {
        .parent = folder,
        .name = path_join(folder->name, name, &walk->arena),
        .path = path_join(folder->path, name, &walk->arena),
        .depth = folder->depth + 1,
        .is_in_stream = folder->is_in_stream,
    };
    if (!entry.name || !entry.path)
        return arena_error(&walk->arena, error);
    struct file_facts facts = {0};
    TRY(examine(walk, &entry, name, &facts, error));
    if (!S_ISDIR(facts.mode))
        return visit_file(walker, &entry, name, &facts, error);
    return closes_loop(&entry) ? OK : enter_folder(walker, &entry, error);
}

static enum status note_lake_path(void *context, const char *path, const struct file_facts *facts,
                                  struct error *error)
{
    struct walker *walker = context;
    return facts ? note(walker, &walker->lake_paths, path, true, error) : OK;
}

static enum status add_lake(struct walker *walker, const struct walk_entry *folder,
                            struct error *error)
{
    struct member member = {.name = folder->name, .path = folder->path};
    struct dataset_address address = {.source = walker->source, .folder = folder->path};
    TRY(dataset_open(walker->cache, address, &member.lake, error));
    TRY(add_member(walker->walk, member, error));
    return table_visit_sources(member.lake, note_lake_path, walker, error);
}

static enum status visit_listing(struct walker *walker, struct walk_entry *folder,
                                 struct listing listing, struct error *error)
{
    enum folder_layout layout;
    TRY(recognize_layout(folder->path, &listing, &layout, error));
    if (layout == LAYOUT_DELTA || layout == LAYOUT_ICEBERG)
        return folder->parent ? add_lake(walker, folder, error)
                              : FAIL(error, ERR_CHANGED, "%s: has become a lake", folder->path);
    if (folder->is_linked && (layout == LAYOUT_PLAIN || layout == LAYOUT_ICEBERG_LOG))
        TRY(look_above(walker, folder, error));
    TRY(heed_layout(walker, folder, folder->path, layout, error));
    TRY(commit_markers_read(&folder->markers, folder->path, listing, add_source, walker,
                            &walker->scratch, error));

    for (size_t i = 0; i < listing.count; i++) {
        TRY(waiter_check(error));
        if (strcmp(listing.entries[i].name, SPARK_LOG_FOLDER) != 0)
            TRY(visit_entry(walker, folder, listing.entries[i], error));
    }
    return OK;
}

static enum status enter_folder(struct walker *walker, struct walk_entry *folder,
                                struct error *error)
{
    if (folder->depth > MAX_FOLDER_DEPTH)
        return FAIL(error, ERR_LIMIT, "%s: folders nest deeper than the limit of %d", folder->path,
                    MAX_FOLDER_DEPTH);
    TRY(add_source(walker, folder->path, NULL, error));

    struct arena names = {0};
    struct listing listing;
    enum status status = listing_read(folder->path, &names, &listing, error);
    if (status == OK)
        status = visit_listing(walker, folder, listing, error);
    else if (folder->parent && error->system_code == ENOENT)
        status = OK; /* removed since its parent was listed */
    arena_release(&names);
    return status;
}

/* An Iceberg table may have files outside its folder, and their rows come with the table. */
static enum status drop_files_of_lakes(struct walker *walker, struct error *error)
{
    struct folder_walk *walk = walker->walk;
    struct member *members = walk_members(walk);
    enum status status = OK;
    size_t kept = 0;
    for (size_t i = 0; i < walk_member_count(walk); i++) {
        if (!is_noted(&walker->lake_paths, members[i].path))
            members[kept++] = members[i];
        else if (status == OK)
            status = left_out_add(&walk->left_out, "", members[i].name, false, &walk->arena, error);
    }
    walk->member_list.size = kept * sizeof *members;
    return status;
}

static int compare_members(const void *a, const void *b)
{
    return path_compare_naturally(((const struct member *)a)->name,
                                  ((const struct member *)b)->name);
}

enum status walk_folder(struct folder_walk *walk, struct cache *cache,
                        struct dataset_address address, struct error *error)
{
    struct walker walker = {.walk = walk, .cache = cache, .source = address.source};
    struct walk_entry top = {.name = "", .path = address.folder, .is_linked = true};
    struct file_facts facts;
    if (path_resolve(&top.path, false, &walk->arena, &facts, error) != OK)
        return error_prefix(error, "%s", address.folder);
    enum status status = enter_folder(&walker, &top, error);
    if (status == OK)
        status = drop_files_of_lakes(&walker, error);
    arena_release(&walker.scratch);
    TRY(status);
    /* A mistyped or unmounted folder must not pass for a table with no rows. */
    if (walk_member_count(walk) == 0)
        return FAIL(error, ERR_UNSUPPORTED,
                    "%s: no Parquet file to read; check the path, and that its writer has finished",
                    top.path);
    qsort(walk_members(walk), walk_member_count(walk), sizeof(struct member), compare_members);
    return OK;
}

void walk_release(struct folder_walk *walk)
{
    for (size_t i = 0; i < walk_member_count(walk); i++)
        table_release(&walk_members(walk)[i].lake);
    buffer_release(&walk->member_list);
    buffer_release(&walk->source_list);
    arena_release(&walk->arena);
}

static const struct walk_source *sources_of(const struct folder_walk *walk, size_t *count)
{
    *count = walk->source_list.size / sizeof(struct walk_source);
    return (const struct walk_source *)walk->source_list.data;
}

struct digest walk_id(const struct folder_walk *walk)
{
    struct digest id = {0};
    digest_add_text(&id, "folder");
    size_t count;
    const struct walk_source *sources = sources_of(walk, &count);
    for (size_t i = 0; i < count; i++)
        digest_add_digest(&id, file_version(sources[i].path, &sources[i].facts));
    for (size_t i = 0; i < walk_member_count(walk); i++) {
        const struct member *member = &walk_members(walk)[i];
        digest_add_text(&id, member->name);
        digest_add_digest(&id, member->lake ? member->lake->id
                                            : file_version(member->path, &member->facts));
    }
    return id;
}

enum status walk_visit_sources(const struct folder_walk *walk, table_source_fn *visit,
                               void *context, struct error *error)
{
    size_t count;
    const struct walk_source *sources = sources_of(walk, &count);
    for (size_t i = 0; i < count; i++)
        TRY(visit(context, sources[i].path, sources[i].facts.mode ? &sources[i].facts : NULL,
                  error));
    for (size_t i = 0; i < walk_member_count(walk); i++) {
        const struct member *member = &walk_members(walk)[i];
        TRY(member->lake ? table_visit_sources(member->lake, visit, context, error)
                         : visit(context, member->path, &member->facts, error));
    }
    return OK;
}
