/* From a path on the command line to a node. */

#include <assert.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/listing.h"
#include "fs/tree/internal.h"

/* A link to a file stays a link, so that the table follows it when it is pointed elsewhere. */
static enum status make_absolute(const char *source, bool is_folder, char path[PATH_MAX],
                                 struct error *error)
{
    if (is_folder)
        return realpath(source, path) ? OK : error_system(error, errno, "%s", source);

    char copy[PATH_MAX];
    char folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", source);
    if (!realpath(dirname(copy), folder))
        return error_system(error, errno, "%s", source);
    return place_join(folder, path_last_name(source), path, error);
}

enum status tree_root(const char *source, struct node **root, struct error *error)
{
    struct file_facts found;
    if (!file_facts_at(source, &found))
        return error_system(error, errno, "%s", source);
    bool is_folder = S_ISDIR(found.mode);
    if (!is_folder && !S_ISREG(found.mode))
        return FAIL(error, ERR_USAGE,
                    "%s: not a regular file or a folder; Parquet is read from its end, so save it "
                    "to a file first",
                    source);

    char path[PATH_MAX];
    TRY(make_absolute(source, is_folder, path, error));
    struct node_facts facts = node_facts_of(&found);
    struct node_plan plan = {.kind = is_folder ? NODE_FOLDER : NODE_FILE_TABLE,
                             .name = source,
                             .detail = path,
                             .facts = &facts};
    return node_new(NULL, &plan, root, error);
}

/* How much of `path` names a real file or folder. It never ends in _all, which is always ours. */
static size_t real_start(const char *path)
{
    size_t real = strspn(path, "/");
    for (size_t end = real; path[end]; end += strspn(path + end, "/")) {
        char start[PATH_MAX];
        struct file_facts facts;
        end += strcspn(path + end, "/");
        snprintf(start, sizeof start, "%.*s", (int)end, path);
        if (end >= sizeof start || !file_facts_at(start, &facts))
            break;
        if (strcmp(path_last_name(start), ALL_NAME) != 0)
            real = end;
    }
    return real;
}

static enum status follow_link(struct tree *tree, struct node **node, struct request *request,
                               struct error *error)
{
    struct node *link = *node;
    *node = node_retain(link->parent);
    enum status status = tree_descend(tree, node, link->detail, request, error);
    node_release(&link);
    return status;
}

static enum status descend(struct tree *tree, char *names, struct request *request,
                           struct node **node, struct error *error)
{
    for (const char *name; (name = strsep(&names, "/"));) {
        assert(*node);
        if (name[0] == '\0' || strcmp(name, ".") == 0)
            continue;
        struct node *next;
        if (strcmp(name, "..") == 0 && (*node)->parent)
            next = node_retain((*node)->parent);
        else
            TRY(tree_lookup(tree, *node, name, request, &next, error));
        node_release(node);
        *node = next;
        if (next->kind == NODE_LINK)
            TRY(follow_link(tree, node, request, error));
    }
    return OK;
}

enum status tree_descend(struct tree *tree, struct node **node, const char *path,
                         struct request *request, struct error *error)
{
    char *names = strdup(path);
    enum status status = names ? descend(tree, names, request, node, error) : error_memory(error);
    free(names);
    return status;
}

enum status tree_resolve(struct tree *tree, const char *path, struct request *request,
                         struct node **node, struct error *error)
{
    size_t real = real_start(path);
    if (real == 0 && name_after(path + strcspn(path, ":/"), "://"))
        return FAIL(
            error, ERR_NOT_FOUND,
            "%s: only local paths can be read; download it, or mount its storage, as with rclone",
            path);
    char start[PATH_MAX] = ".";
    if (real > 0 || path[0] == '\0')
        snprintf(start, sizeof start, "%.*s", (int)real, path);
    TRY(tree_root(start, node, error));
    enum status status = tree_descend(tree, node, path + real, request, error);
    if (status != OK)
        node_release(node);
    return status == ERR_NOT_FOUND ? error_prefix(error, "%s", path) : status;
}
