/* A lake's schema: each field, and how to find it in a data file. */
#pragma once

#include "dataset/common.h"
#include "dataset/digest_map.h"
#include "value/field.h"

/* What a column holds in a file that was written before it existed. */
enum initial_value {
    INITIAL_CONSTANT, /* `initial`, or null if that is NULL */
    INITIAL_MEMBERS,  /* a struct of its members' initial values */
    INITIAL_UNUSABLE, /* a value that no field can express */
};

struct column {
    struct field field;    /* a constant null; column_finish() sets its children */
    const char *type_name; /* as the log spells it, for messages */
    struct column *parent;
    struct column *children;
    size_t child_count;

    const struct span *stored_names; /* what files may call it */
    size_t stored_name_count;
    enum initial_value initial_kind;
    const void *initial;

    struct digest_map positions; /* of the children, by id and by stored name */
    bool has_stored_names;       /* some child has */
};

/* Checks and indexes a whole tree. The root's field gets _file and _row. */
MUST_CHECK enum status column_finish(struct column *root, struct arena *arena, struct error *error);

/* A finished tree that holds only `column` and the structs above it. */
MUST_CHECK enum status column_isolate(const struct column *column, struct arena *arena,
                                      const struct column **root, struct error *error);

/* The position of a struct's child, or NULL. */
const uint64_t *column_find_id(const struct column *parent, int32_t id);
const uint64_t *column_find_name(const struct column *parent, struct span name);
const uint64_t *column_find_name_in_any_case(const struct column *parent, struct span name);
