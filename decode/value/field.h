/*
 * A field is a node of a schema and, in a part of a table, also the recipe for its values.
 *
 * Fields are immutable once built and share their subtrees freely. To rename, reorder, drop or
 * add fields at any depth, copy the node by value into an arena and give it other children.
 */
#pragma once

#include "base/arena.h"
#include "base/digest.h"
#include "value/type.h"

#define FIELD_NO_ID INT32_MIN

enum shape {
    SHAPE_LEAF,
    SHAPE_STRUCT,  /* any number of children */
    SHAPE_LIST,    /* one child */
    SHAPE_MAP,     /* two children: key, value */
    SHAPE_VARIANT, /* read like a struct: `metadata`, `value`, `typed_value` as the file has them */
};

enum origin {
    /* `constant` in every row. If that is NULL, null, whatever the shape; if not, a struct holds
     * its children, which are constants too, and a list or map is empty. */
    ORIGIN_CONSTANT,
    ORIGIN_FILE,       /* `stored` */
    ORIGIN_ROW_NUMBER, /* INT64: the position in the file, from 1; at the top level only */
    ORIGIN_DERIVED,    /* `derivation` applied to `input` */
    /* Column `stored.leaf` of a part's supplier. A struct's members may be columns of their own. */
    ORIGIN_SUPPLIED,
    ORIGIN_SUPPLIED_CHILD,  /* child `stored.leaf` of what is supplied for its parent */
    ORIGIN_SUPPLIED_MEMBER, /* the same of the struct `input`, in that one's rows */
};

/* Where a field lies in a file's repetition and definition levels. */
struct stored_levels {
    uint32_t leaf;       /* a leaf's own column; for a group, any column below it */
    uint8_t defined;     /* the field is not null from this definition level on */
    uint8_t has_element; /* list, map: it is not empty from this definition level on */
    uint8_t repeated;    /* list, map: the repetition level of its elements */
};

struct field;
struct vector;

/* A row-by-row function of another field, such as a cast or a list index. Null gives null. */
struct derivation {
    const char *name; /* unique */
    /* `out` gets as many rows as `input`, in the shape of `field`, and may share its memory. */
    enum status (*apply)(const struct field *field, const struct vector *input, struct arena *arena,
                         struct vector *out, struct error *error);
};

struct field {
    struct span name;
    int32_t id; /* Parquet's field_id, or FIELD_NO_ID */
    bool nullable;
    bool hidden; /* a top-level field that only shows when selected: _file, _row */
    enum shape shape;
    struct type type; /* SHAPE_LEAF */
    const struct field *children;
    size_t child_count;

    /* For people; they change no value. Each may be NULL. */
    const char *extension; /* the name of a writer's own type that is shown as it is stored */
    const char *labels;    /* what the numbers 0, 1, 2... stand for, as a JSON array */

    enum origin origin;
    struct stored_levels stored;
    const void *constant; /* an array of one value of `type`, with SLACK behind it and its bytes */
    const struct derivation *derivation;
    const struct field *input;
    struct span argument; /* for `derivation` */
};

/* The first child of that name, or NULL. */
const struct field *field_child(const struct field *parent, struct span name);

/* The child of a struct that stands for child `index` of the schema's, by its name; or NULL. */
const struct field *field_counterpart(const struct field *parent, const struct field *schema,
                                      size_t index);

/* A field of the same shape that is null in every row. */
struct field field_null_like(const struct field *field);

/* Makes a leaf a derivation, of `type`, from a copy of what it was. */
MUST_CHECK enum status field_derive(struct field *field, const struct derivation *derivation,
                                    struct type type, struct arena *arena, struct error *error);

/*
 * A field that reads child `index` of a struct without its siblings, and is null where the struct
 * is. Not for a root, whose children can be read as they are.
 */
MUST_CHECK enum status field_member(const struct field *parent, size_t index, struct arena *arena,
                                    struct field *member, struct error *error);

/* "outer.inner", the header of a struct's member. `data` is NULL if the arena fails. */
struct span field_dotted_name(struct arena *arena, struct span outer, struct span inner);

/*
 * The columns of a CSV: the shown children of `root`, with structs replaced by their members and
 * named "a.b". `schema` decides what is a struct: it is the table's schema, or `root` itself.
 */
MUST_CHECK enum status field_flatten(const struct field *schema, const struct field *root,
                                     struct arena *arena, const struct field **columns,
                                     size_t *count, struct error *error);

/* The column whose levels give the shape of an ORIGIN_FILE field: if possible, one read anyway. */
uint32_t field_shape_leaf(const struct field *field);

/* Calls `visit` for each of the file's or supplier's columns that reading the field decodes. */
void field_visit_leaves(const struct field *field, void (*visit)(void *context, uint32_t leaf),
                        void *context);

/* Folds in all that decides the field's values within one file. Its own name is not part of it. */
void field_add_to_digest(const struct field *field, struct digest *digest);
