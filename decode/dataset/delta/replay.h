/* Reconciles a log's actions, oldest first, into the state of one version. It opens no file. */
#pragma once

#include "base/buffer.h"
#include "dataset/digest_map.h"
#include "dataset/lake/log_json.h"
#include "parquet/footer.h"

struct vector_descriptor {
    struct span storage_type; /* `data` is NULL if there is no deletion vector */
    struct span path_or_inline;
    int64_t offset; /* the numbers are -1 if absent */
    int64_t size;
    int64_t cardinality;
};

struct file_action {
    struct span uri;
    int64_t size; /* -1 if absent */
    const struct key_value *partition_values;
    size_t partition_value_count;
    struct vector_descriptor vector;
};

/* The last `add` of a path. */
struct added_file {
    struct file_action action;
    uint64_t commit; /* how many commits had begun by then */
    bool removed;
};

/* Zeroed but for `arena` and `folder`, it is an empty table. */
struct replay {
    struct arena *arena;
    const char *folder;
    json_t *protocol;
    json_t *metadata;
    json_t *sidecars;        /* an array of those actions, or NULL */
    struct buffer file_list; /* of struct added_file */
    struct digest_map positions;
    uint64_t commits;
    int64_t files_due; /* actions on files that the commit has announced, less those seen */
};

void replay_release(struct replay *replay);

/* Applies the text of a commit, or of a checkpoint in JSON. */
MUST_CHECK enum status replay_commit(struct replay *replay, struct span text, struct error *error);

/* Applies one action; `kind` is its key, such as "metaData". Unknown kinds are skipped. */
MUST_CHECK enum status replay_action(struct replay *replay, const char *kind, json_t *action,
                                     struct error *error);

/* Copies what it keeps of `action`. */
MUST_CHECK enum status replay_add(struct replay *replay, struct file_action action,
                                  struct error *error);

/* Compares the live files with the totals in a version's .crc file, which may be NULL. */
MUST_CHECK enum status replay_check_totals(const struct replay *replay, const json_t *checksum,
                                           struct error *error);

/*
 * Decodes a path from the log. It comes out relative to `folder` if it can; `*is_outside` says if
 * not. `base` is the subfolder from which a relative one starts.
 */
MUST_CHECK enum status delta_decode_path(const char *folder, const char *base, struct span uri,
                                         struct arena *arena, const char **name, bool *is_outside,
                                         struct error *error);
