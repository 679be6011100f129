/* Manifest lists and manifests: the live entries of a snapshot. It opens no file. */
#pragma once

#include "dataset/iceberg/avro.h"
#include "dataset/iceberg/schema.h"
#include "dataset/lake/bind.h"
#include "parquet/footer.h"

#define MANIFEST_UNKNOWN (-1)

struct manifest {
    const char *location;
    int64_t spec_id;    /* or MANIFEST_UNKNOWN, and then its header says */
    int64_t sequence;   /* which its added entries inherit */
    int64_t live_count; /* of entries, or MANIFEST_UNKNOWN */
    int64_t size;       /* of the file */
};

enum entry_kind {
    ENTRY_DATA,
    ENTRY_POSITION_DELETES,
    ENTRY_EQUALITY_DELETES,
    ENTRY_DELETION_VECTOR,
};

struct manifest_entry {
    enum entry_kind kind;
    const char *location;
    int64_t file_size; /* or MANIFEST_UNKNOWN */
    int64_t sequence;
    struct digest partition_id; /* of the spec and the values */
    bool is_unpartitioned;
    struct partition partition; /* of a data file: its identity values */

    struct span referenced_file; /* of deletes; `data` is NULL if they may name several */
    struct byte_range vector_range;
    uint64_t record_count;
    const int64_t *equality_ids;
    size_t equality_id_count;
};

/* Zeroed but for the first two members. */
struct manifests {
    struct schemas *schemas; /* partition values go into its arena */
    struct arena *arena;     /* for all else */
    struct avro_memo memo;
    struct buffer manifest_list; /* of struct manifest */
    struct buffer entry_list;    /* of struct manifest_entry */
};

void manifests_release(struct manifests *manifests);

/* Appends to manifest_list. */
MUST_CHECK enum status manifests_read_list(struct manifests *manifests, struct span bytes,
                                           struct error *error);

/* Appends to entry_list, and refuses any entry that we could not read. */
MUST_CHECK enum status manifests_read_entries(struct manifests *manifests,
                                              const struct manifest *manifest, struct span bytes,
                                              struct error *error);
