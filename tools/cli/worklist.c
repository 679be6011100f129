#include "worklist.h"

#include <stdlib.h>

#include "dataset/dataset.h"
#include "dataset/listing.h"

struct names {
    struct arena arena;
    struct buffer list; /* an array of `const char *` */
};

static void complain(struct worklist *worklist, const struct error *error)
{
    worklist->complain(error);
    worklist->complained = true;
}

static enum status add_name(void *context, const char *name, mode_t type, struct error *error)
{
    (void)type;
    struct names *names = context;
    const char *copy = arena_string(&names->arena, span_of(name));
    buffer_append(&names->list, &copy, sizeof copy);
    return copy ? buffer_check(&names->list, error) : error_memory(error);
}

static int compare_names(const void *a, const void *b)
{
    return path_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

static bool is_wanted(const struct worklist *worklist, const struct node *folder,
                      enum dataset_kind kind, const char *name)
{
    if (node_is_table(folder))
        return strncmp(name, "table.", strlen("table.")) == 0;
    bool is_all = folder->kind == NODE_FOLDER && strcmp(name, "_all") == 0;
    return kind == DATASET_FOLDER ? !is_all || worklist->with_merged : is_all;
}

static void add_node(struct worklist *worklist, struct node *node);

static void add_child(struct worklist *worklist, struct node *folder, const char *name)
{
    struct error error;
    struct request request = {0};
    struct node *child = node_retain(folder);
    enum status status = tree_descend(worklist->tree, &child, name, &request, &error);
    request_release(&request);
    if (status == OK) {
        add_node(worklist, child);
    } else if (status != ERR_NOT_FOUND) {
        error_prefix(&error, "%s", name);
        complain(worklist, &error);
    }
    node_release(&child);
}

static void add_children(struct worklist *worklist, struct node *folder)
{
    struct error error;
    struct request request = {0};
    struct names names = {0};
    enum status status = tree_list(worklist->tree, folder, &request, add_name, &names, &error);
    request_release(&request);
    enum dataset_kind kind = DATASET_FOLDER;
    if (status == OK && folder->kind == NODE_FOLDER)
        status = dataset_find_kind(folder->detail, &kind, &error);
    if (status != OK)
        complain(worklist, &error);

    const char **list = (const char **)names.list.data;
    size_t count = status == OK ? names.list.size / sizeof *list : 0;
    if (count > 0)
        qsort(list, count, sizeof *list, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (is_wanted(worklist, folder, kind, list[i]))
            add_child(worklist, folder, list[i]);
    }
    buffer_release(&names.list);
    arena_release(&names.arena);
}

static void add_node(struct worklist *worklist, struct node *node)
{
    if (node->kind == NODE_SOURCE_FILE)
        return;
    if (node_is_folder(node)) {
        add_children(worklist, node);
        return;
    }
    struct error error;
    buffer_append(&worklist->files, &node, sizeof(struct node *));
    if (buffer_check(&worklist->files, &error) == OK)
        node_retain(node);
    else
        complain(worklist, &error);
}

static enum status check_step(struct tree *tree, struct node *folder, struct error *error)
{
    struct request request = {0};
    struct node *file = NULL;
    enum status status = tree_lookup(tree, folder, "table.csv", &request, &file, error);
    node_release(&file);
    request_release(&request);
    return status;
}

void worklist_add(struct worklist *worklist, const char *path)
{
    struct error error;
    struct request request = {0};
    struct node *node = NULL;
    enum status status = tree_resolve(worklist->tree, path, &request, &node, &error);
    request_release(&request);
    /* A step with a mistake lists no table, which must not pass for a sound one. */
    if (status == OK && node->kind == NODE_STEP_TABLE)
        status = check_step(worklist->tree, node, &error);
    if (status == OK)
        add_node(worklist, node);
    else
        complain(worklist, &error);
    node_release(&node);
}

void worklist_release(struct worklist *worklist)
{
    for (size_t i = 0; i < worklist_count(worklist); i++) {
        struct node *file = worklist_file(worklist, i);
        node_release(&file);
    }
    buffer_release(&worklist->files);
}

struct node *worklist_file(const struct worklist *worklist, size_t index)
{
    return ((struct node **)worklist->files.data)[index];
}
