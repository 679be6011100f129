/*
 * One schema from those of many files, merged by name in order of first appearance. Names that
 * differ only in letter case are one column, unless some file has both.
 */
#pragma once

#include "dataset/digest_map.h"
#include "value/field.h"

#define MERGE_NO_COLUMN SIZE_MAX

/* The text of a key=value folder, which `where` may compare as a number. */
#define TYPE_OF_PARTITION                                                                          \
    ((struct type){.kind = TYPE_STRING, .physical = PHYSICAL_BYTE_ARRAY, .annotation = "partition"})

struct merge_node {
    struct field field;
    uint64_t number;
    uint64_t path;                /* a hash of the names that lead to it, in any case */
    bool is_unmerged;             /* each file keeps its own fields here, and so their spelling */
    struct merge_node **children; /* field.child_count of them */
    size_t capacity;
    size_t appearances;
};

/* A zeroed merge has no columns. Once finished it does not change, so threads may share it. */
struct merge {
    struct arena arena;
    struct digest_map positions; /* of each child, by parent, name and repeat of that name */
    struct merge_node root;
    uint64_t node_count;
    struct digest_map spellings; /* by path: the last file that had it, and how that spelled it */
    struct digest_map cased;     /* the paths that some file has in two spellings */
    size_t cased_at_start;
};

void merge_release(struct merge *merge);

/* Adds the shown children of a file's root, copying what it keeps. `scratch` is for one call. */
MUST_CHECK enum status merge_add(struct merge *merge, const struct field *root,
                                 struct arena *scratch, struct error *error);

/* Says that the file which was added last lies in a folder with this key. */
MUST_CHECK enum status merge_note_partition(struct merge *merge, struct span name,
                                            struct error *error);

/* If a later file told merged names apart, forgets all files, which must then be added anew. */
bool merge_restart(struct merge *merge);

/* After the files: adds a column that some folder names, unless there is one of that name. */
MUST_CHECK enum status merge_add_partition(struct merge *merge, struct span name,
                                           struct error *error);

/* Makes the schema, with _file and _row at its end. */
MUST_CHECK enum status merge_finish(struct merge *merge, struct field *schema, struct error *error);

/* The position of the first column of that name, or MERGE_NO_COLUMN. */
size_t merge_find(const struct merge *merge, struct span name);

/*
 * Lays out the children of an added root as the schema has them, with nulls for those it lacks
 * and room for _file and _row. Lists, maps and leaves stay as the file has them.
 */
MUST_CHECK enum status merge_arrange(const struct merge *merge, const struct field *root,
                                     struct arena *arena, struct field **fields,
                                     struct error *error);
