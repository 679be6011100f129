/* Finds the Parquet files and lakes beneath a folder, and refuses files whose rows may be dead. */
#pragma once

#include "dataset/dataset.h"
#include "dataset/folder/left_out.h"

struct member {
    const char *name;        /* its path below the folder */
    const char *path;        /* absolute and free of links */
    struct table *lake;      /* NULL for a file */
    struct file_facts facts; /* of a file */
    uint64_t first_part;     /* not set by the walk */
};

struct folder_walk {
    struct arena arena;
    struct buffer member_list; /* of struct member, in natural order */
    struct buffer source_list; /* each folder that was listed, and each log that was read */
    struct left_out left_out;
};

/* Fills a zeroed walk. After a failure it holds what was found until then. */
MUST_CHECK enum status walk_folder(struct folder_walk *walk, struct cache *cache,
                                   struct dataset_address address, struct error *error);
void walk_release(struct folder_walk *walk);

/* Covers the name and the version of every member and source. */
struct digest walk_id(const struct folder_walk *walk);

MUST_CHECK enum status walk_visit_sources(const struct folder_walk *walk, table_source_fn *visit,
                                          void *context, struct error *error);

static inline struct member *walk_members(const struct folder_walk *walk)
{
    return (struct member *)walk->member_list.data;
}

static inline size_t walk_member_count(const struct folder_walk *walk)
{
    return walk->member_list.size / sizeof(struct member);
}
