/* What step_apply() gives the function that parses a step and makes its table. */
#pragma once

#include "table/memory/memory_table.h"
#include "table/steps/step_text.h"
#include "value/scalar.h"

struct step_request {
    struct table *input; /* prepared */
    struct step_text in; /* its arena becomes that of `table` */
    struct digest id;
    const struct scalar_options *options;

    struct table *table; /* the result; after a failure, the caller releases it */
};

typedef enum status step_new_fn(struct step_request *request, struct error *error);

MUST_CHECK step_new_fn rows_new, select_new, where_new, or_new, each_new, sort_new, count_new,
    sample_new, summary_new;

/* As table_new(), for the request's result. */
static inline void *step_table_new(struct step_request *request, size_t size,
                                   const struct table_ops *ops)
{
    return request->table = table_new(size, ops, request->id, request->input);
}

/* The start of a plan for memory_table_new(). */
static inline struct memory_table step_memory_plan(const struct step_request *request,
                                                   const struct memory_table_ops *ops)
{
    return (struct memory_table){
        {.id = request->id, .input = request->input, .cache = request->input->cache},
        ops,
        .options = request->options};
}
