/* What summary/ says of one column. It takes the column's vectors in the table's order. */
#pragma once

#include "table/memory/distinct_sketch.h"
#include "table/memory/distribution.h"
#include "table/memory/group_counts.h"

struct extreme {
    struct buffer key; /* empty until there is a value */
    struct buffer text;
};

struct column_summary {
    const struct scalar_options *options;
    struct field value; /* the leaf that its values are taken as */
    bool has_order;
    bool has_distribution; /* until a value turns out to be no number */
    struct distribution distribution;
    uint64_t nulls;
    struct extreme least;
    struct extreme greatest;

    /* The first while there are few enough values, and then the second. */
    struct group_counts counts;
    struct distinct_sketch *sketch;
    uint64_t top_count;
    struct buffer top;
};

/* `column` must outlive it. */
void column_summary_init(struct column_summary *summary, const struct field *column,
                         const struct scalar_options *options);
void column_summary_release(struct column_summary *summary);

/* About the most that one holds, if a value takes `value_bytes`. */
size_t column_summary_guess_bytes(size_t value_bytes);

/* Gives a vector the form that the passes take. Of all these, only it may fill a batch's arena. */
MUST_CHECK enum status column_summary_conform(const struct column_summary *summary,
                                              struct vector *vector, struct arena *arena,
                                              struct error *error);

MUST_CHECK enum status column_summary_add(struct column_summary *summary, struct vector vector,
                                          struct arena *scratch, struct error *error);

/* Bins are known only from the ends of all values, so values too many to keep are read again. */
static inline bool column_summary_needs_second_pass(const struct column_summary *summary)
{
    return summary->sketch && summary->has_distribution;
}

MUST_CHECK enum status column_summary_add_again(struct column_summary *summary,
                                                struct vector vector, struct arena *scratch,
                                                struct error *error);

/* Appends the packed values from `nulls` to `histogram`. */
MUST_CHECK enum status column_summary_finish(struct column_summary *summary, struct arena *scratch,
                                             struct buffer *row, struct error *error);
