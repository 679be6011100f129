/* A selector is a way from a table's root to one value: `rider.name`, `items[].price`, `a[0]`. */
#pragma once

#include "value/field.h"
#include "value/scalar.h"

enum hop_kind {
    HOP_MEMBER,   /* child `number` of a struct, as the schema counts them */
    HOP_EACH,     /* every element of a list, or every value of a map */
    HOP_EACH_KEY, /* every key of a map */
    HOP_INDEX,    /* element `number` of a list, from 0; from the end if it is negative */
    HOP_KEY,      /* a map's value under the key whose text is `key` */
};

struct hop {
    enum hop_kind kind;
    int64_t number;
    struct span key;
};

static inline bool hop_is_each(const struct hop *hop)
{
    return hop->kind == HOP_EACH || hop->kind == HOP_EACH_KEY;
}

/* Where a hop leads in a schema. */
const struct field *hop_take(const struct hop *hop, const struct field *from);

/* Its hops fit one schema. There is at least one, and the first is to a member. */
struct selector {
    struct span name; /* of the column that it makes */
    const struct hop *hops;
    size_t hop_count;
};

/* What selectors are bound to: a part's root, or the schema itself. */
struct binding {
    const struct field *schema;
    const struct field *root;
    const struct scalar_options *options; /* for the text of map keys */
    struct arena *arena;
};

/*
 * Makes the field that reads what a selector names, and no other leaves. What the root lacks is
 * null. The field points into the selector, the schema and the root.
 */
MUST_CHECK enum status selector_bind(const struct selector *selector, const struct binding *binding,
                                     struct field *field, struct error *error);

/* The field whose values a bound field has been picked from, through any indexes and keys. */
const struct field *selector_picked_from(const struct field *field);

/* How many lists its values lie within: the number of its hops to every element. */
size_t selector_depth(const struct selector *selector);

/* The field of the schema that has the selector's shape. */
const struct field *selector_target(const struct selector *selector, const struct field *schema);

/* Adds a hop. Copies of the selector are not affected. */
MUST_CHECK enum status selector_extend(struct selector *selector, struct hop hop,
                                       struct arena *arena, struct error *error);

/* Goes on to child `index` of the struct that it leads to, or of the root, and is named "a.b". */
MUST_CHECK enum status selector_enter_member(struct selector *selector, const struct field *parent,
                                             size_t index, struct arena *arena,
                                             struct error *error);

/*
 * A selector for each column of a CSV, as field_flatten() orders and names them. `into_lists`
 * replaces lists and maps with selectors for all the single values within them.
 */
MUST_CHECK enum status selectors_of_leaves(const struct field *schema, bool into_lists,
                                           struct arena *arena, const struct selector **selectors,
                                           size_t *count, struct error *error);
