/*
 * The supplier behind each/: a row for each element of a list in another part, its input, and one
 * for a list that is null or empty. Rows have positions of their own, so a batch, a block of text
 * or a slice may start in the middle of a list.
 */
#pragma once

#include "table/supplier.h"

enum expanded_kind {
    EXPANDED_REPEATED, /* `field` in the element's row */
    EXPANDED_ELEMENT,  /* what `path` leads to from the list `field` */
    EXPANDED_INDEX,    /* the element's, from 0 */
};

struct expanded_column {
    enum expanded_kind kind;
    struct field field; /* of the input */
    const size_t *path; /* a child of the list or map, and then members of structs */
    size_t depth;
    bool is_struct; /* only its nulls count, as its members are columns of their own */

    struct vector vector; /* for the input's batch number `batch_number` */
    uint64_t batch_number;
};

/* A row of the input, and the position of the first row that it makes. */
struct expansion_point {
    uint64_t row;
    uint64_t position;
};

struct expansion {
    struct supplier supplier;
    struct part input;
    struct field list;
    struct buffer columns; /* of struct expanded_column */

    /* Private. */
    struct field lengths; /* the list without its elements */
    struct cache_entry *map;
    size_t group;
    struct expansion_point here; /* the start of the input's batch */
    struct expansion_point next; /* and its end */
    bool has_batch;
    uint64_t batch_number;
    struct vector lists;
    uint64_t *starts; /* the position of each of those, and then of their end */

    struct row_range rows; /* of our own batch */
    struct element_picks *picks;
};

/* Makes `part` an expansion of a part of `table`. Give it its list and columns, if it has rows. */
MUST_CHECK enum status expansion_open(struct table *table, size_t index, struct part *part,
                                      struct expansion **expansion, struct error *error);

/* Then this sets the part's rows. */
MUST_CHECK enum status expansion_finish(struct expansion *expansion, struct part *part,
                                        struct error *error);

/* The expansion that supplies a part, or NULL. */
const struct expansion *expansion_of_part(const struct part *part);

static inline struct expanded_column *expansion_column(const struct expansion *expansion,
                                                       size_t number)
{
    return (struct expanded_column *)expansion->columns.data + number;
}

/* How many rows a row of lists makes. */
static inline uint32_t expansion_rows_of(const struct vector *lists, size_t row)
{
    size_t entry = vector_entry(lists, row);
    return entry == lists->entries ? 1 : MAX(lists->offsets[entry + 1] - lists->offsets[entry], 1);
}
