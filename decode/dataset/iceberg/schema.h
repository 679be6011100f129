/* An Iceberg table's schemas, with their defaults and name mapping, and its partition specs. */
#pragma once

#include "dataset/lake/json_type.h"

struct schemas {
    struct type_grammar grammar;
    const json_t *metadata;
    struct arena *arena;
    struct digest mapping_id;
    json_t *stored_names;     /* the name mapping's lists of names, by field id */
    struct digest_map leaves; /* by id: the columns outside lists and maps */
    size_t unread;            /* how many of the metadata's schemas have not been searched */
};

/* Parses the schema that is to be shown. `schemas` must be released either way. */
MUST_CHECK enum status schemas_init(struct schemas *schemas, const json_t *metadata,
                                    const json_t *shown, struct arena *arena, struct column *root,
                                    struct error *error);
void schemas_release(struct schemas *schemas);

/* The leaf with that id, from an older schema if it has been dropped. NULL if there is none. */
MUST_CHECK enum status schemas_find(struct schemas *schemas, int64_t id,
                                    const struct column **column, struct error *error);

struct partition_spec {
    int64_t id;
    size_t field_count;
    const struct column **sources; /* for each field: its column if the transform is identity */
    bool is_unpartitioned;
};

MUST_CHECK enum status schemas_read_spec(struct schemas *schemas, int64_t id, struct arena *arena,
                                         struct partition_spec *spec, struct error *error);
