#include "worklist.h"

#include <stdio.h>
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
    worklist->complaints++;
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
    bool is_lake = false;
    if (status == OK && folder->kind == NODE_FOLDER)
        status = dataset_is_lake(folder->detail, &is_lake, &error);
    if (status != OK)
        complain(worklist, &error);

    const char **list = (const char **)names.list.data;
    size_t count = status == OK ? names.list.size / sizeof *list : 0;
    if (count > 0)
        qsort(list, count, sizeof *list, compare_names);
    for (size_t i = 0; i < count; i++) {
        bool is_all = folder->kind == NODE_FOLDER && strcmp(list[i], "_all") == 0;
        if (is_lake ? is_all : !is_all || worklist->with_merged)
            add_child(worklist, folder, list[i]);
    }
    buffer_release(&names.list);
    arena_release(&names.arena);
}

/* Listing the table's folder would read its footers long before they are needed. */
static void add_texts(struct worklist *worklist, struct node *table)
{
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "table.%s", format_name(format));
        if (tree_lists_format(worklist->tree, format))
            add_child(worklist, table, name);
    }
}

static void add_node(struct worklist *worklist, struct node *node)
{
    if (node->kind == NODE_SOURCE_FILE)
        return;
    if (node_is_table(node)) {
        add_texts(worklist, node);
        return;
    }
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

static enum status add_path(struct worklist *worklist, const char *path, struct request *request,
                            struct node **node, struct error *error)
{
    TRY(tree_resolve(worklist->tree, path, request, node, error));
    if ((*node)->kind == NODE_STEP_TABLE) {
        /* The walk below passes over what is not found, so a step's mistake must show here. */
        struct node *file;
        TRY(tree_lookup(worklist->tree, *node, "table.csv", request, &file, error));
        node_release(&file);
    }
    size_t before = worklist_count(worklist) + worklist->complaints;
    add_node(worklist, *node);
    return worklist_count(worklist) + worklist->complaints > before
               ? OK
               : FAIL(error, ERR_NOT_FOUND, "%s: found no Parquet file here; check the path", path);
}

void worklist_add(struct worklist *worklist, char **paths, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct error error;
        struct request request = {0};
        struct node *node = NULL;
        if (add_path(worklist, paths[i], &request, &node, &error) != OK)
            complain(worklist, &error);
        node_release(&node);
        request_release(&request);
    }
}

bool worklist_finish(struct worklist *worklist, worklist_fn *work)
{
    for (; worklist->done < worklist_count(worklist); worklist->done++) {
        struct node *file = ((struct node **)worklist->files.data)[worklist->done];
        struct error error;
        struct request request = {0};
        if (work(worklist->tree, file, &request, &error) != OK)
            complain(worklist, &error);
        request_release(&request);
        node_release(&file);
    }
    buffer_release(&worklist->files);
    return worklist->complaints == 0;
}
