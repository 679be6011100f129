/* The files that `index` and `check` work through. */
#pragma once

#include "fs/tree/tree.h"

struct worklist {
    struct tree *tree;
    bool with_merged; /* also each listed _all/ that only merges files which are taken anyway */
    void (*complain)(const struct error *error);
    struct buffer files; /* an array of `struct node *` */
    size_t done;         /* of them */
    size_t complaints;
};

/*
 * Adds the file that each path names, or else the listed table.* files of every table in or below
 * it. Whatever cannot be found or listed is passed to `complain`, as is a path with no table.
 */
void worklist_add(struct worklist *worklist, char **paths, size_t count);

typedef enum status worklist_fn(struct tree *tree, struct node *file, struct request *request,
                                struct error *error);

/* Works on each file and releases the list. Returns whether there was never a complaint. */
bool worklist_finish(struct worklist *worklist, worklist_fn *work);

static inline size_t worklist_count(const struct worklist *worklist)
{
    return worklist->files.size / sizeof(struct node *);
}
