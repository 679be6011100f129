/* One version of a lake, as its format's reader found it. It does not change once loaded. */
#pragma once

#include "dataset/lake/bind.h"
#include "dataset/lake/files.h"
#include "dataset/lake/history.h"
#include "dataset/listing.h"

struct data_file;
struct row_set;
struct snapshot;

/* Something that deletes rows of data files. Embed it. */
struct deletes {
    struct digest id; /* of all that decides which rows, besides the data file itself */
    /* Adds the positions that it deletes in `file`. May be slow: the result is cached. */
    enum status (*collect)(const struct deletes *deletes, const struct snapshot *snapshot,
                           const struct data_file *file, struct row_set *rows, struct error *error);
};

struct deletes_link {
    const struct deletes *deletes;
    const struct deletes_link *next;
};

struct data_file {
    const struct lake_file *file;
    struct partition partition;
    const struct deletes_link *deletes;
    int64_t sequence;       /* Iceberg: its age */
    struct digest location; /* Iceberg: what delete files know it by */
};

/* The last few cache entries that many data files need, and that are too large to stay unpinned. */
struct kept_entries {
    _Atomic(struct cache_entry *) entries[4];
    atomic_size_t turn;
};

struct snapshot {
    struct arena arena;
    struct cache *cache;
    struct lake_files files;

    const char *location; /* Iceberg: where the table says it lies, or "" */
    struct column schema;
    struct binding_rules rules;
    struct buffer data_list;   /* of struct data_file */
    const char *remark;        /* for schema.txt */
    struct kept_entries *kept; /* in `arena`, or NULL if there is no use for it */
};

/* One load of a snapshot or a history. */
struct lake_reader {
    struct snapshot *snapshot;
    const char *log_path;
    struct listing log;   /* the names in that folder */
    struct arena scratch; /* lasts for the load */
    struct buffer bytes;  /* for the file that is being read */
};

struct lake_format {
    const char *log_folder;
    /* Fills the snapshot. `version` is NULL for the current one. */
    enum status (*load)(struct lake_reader *reader, const char *version, struct error *error);
    /* Visits the lines of history.csv. It uses the snapshot only to reach files. */
    enum status (*history)(struct lake_reader *reader, history_line_fn *visit, void *context,
                           struct error *error);
    /* Whether history() may read the file of that name in the log folder. */
    bool (*is_history_source)(const char *name);
};

static inline struct data_file *snapshot_data_files(const struct snapshot *snapshot)
{
    return (struct data_file *)snapshot->data_list.data;
}

static inline size_t snapshot_data_file_count(const struct snapshot *snapshot)
{
    return snapshot->data_list.size / sizeof(struct data_file);
}

MUST_CHECK static inline enum status
snapshot_add_file(struct snapshot *snapshot, const struct data_file *file, struct error *error)
{
    buffer_append(&snapshot->data_list, file, sizeof *file);
    return buffer_check(&snapshot->data_list, error);
}

MUST_CHECK static inline enum status data_file_add_deletes(struct data_file *file,
                                                           const struct deletes *deletes,
                                                           struct arena *arena, struct error *error)
{
    struct deletes_link *link = ARENA_ARRAY(arena, struct deletes_link, 1);
    if (!link)
        return arena_error(arena, error);
    *link = (struct deletes_link){deletes, file->deletes};
    file->deletes = link;
    return OK;
}
