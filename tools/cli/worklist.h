/* The files that `index` and `check` work through. */
#pragma once

#include "fs/tree/tree.h"

struct worklist {
    struct tree *tree;
    bool with_merged; /* also each listed _all/ that only merges files which are taken anyway */
    void (*complain)(const struct error *error);
    struct buffer files; /* an array of `struct node *` */
    bool complained;
};

/*
 * Adds the file that `path` names, or else the listed table.* files of every table in or below
 * it. Whatever cannot be found or listed is passed to `complain`.
 */
void worklist_add(struct worklist *worklist, const char *path);
void worklist_release(struct worklist *worklist);

static inline size_t worklist_count(const struct worklist *worklist)
{
    return worklist->files.size / sizeof(struct node *);
}

struct node *worklist_file(const struct worklist *worklist, size_t index);
