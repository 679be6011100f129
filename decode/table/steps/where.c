/* The where/ and or/ steps. or/ adds the rows that pass it to those of the step before. */
#include <stdlib.h>

#include "table/steps/clause.h"
#include "table/steps/pick.h"
#include "table/steps/step_request.h"
#include "table/steps/where_filter.h"

struct where {
    struct table table;
    struct clause clause;
    struct term *terms;           /* for the schema's types, and so for most parts */
    const struct where *previous; /* for or/, the step that it follows; that is its input */
    struct table *unfiltered;     /* the input of where/ */
    size_t term_count;            /* with those of the previous steps */
};

static struct where *where_of(struct table *table)
{
    return CONTAINER_OF(table, struct where, table);
}

static const struct field *values_of(const struct term *term)
{
    return pick_elements_at(&term->field, term->depth);
}

/* A file's strings may be numbers if the schema has them as `mixed`, as they are once sorted. */
static enum status bind_compared(const struct selector *selector, const struct binding *binding,
                                 struct field *field, struct error *error)
{
    TRY(selector_bind(selector, binding, field, error));
    const struct field *declared = binding->schema;
    for (size_t i = 0; i < selector->hop_count; i++)
        declared = hop_take(&selector->hops[i], declared);
    if (!type_may_be_numeral(&declared->type))
        return OK;
    for (size_t depth = selector_depth(selector); depth > 0; depth--) {
        struct field *children = ARENA_ARRAY(binding->arena, struct field, field->child_count);
        if (!children)
            return arena_error(binding->arena, error);
        field->children = memcpy(children, field->children, field->child_count * sizeof *children);
        field = &children[field->child_count - 1];
    }
    if (field->type.kind == TYPE_STRING)
        field->type.annotation = declared->type.annotation;
    return OK;
}

/* Making a predicate takes a search, so that of `model` is used if it suits. It may be NULL. */
static enum status bind_term(const struct clause *clause, size_t index,
                             const struct binding *binding, const struct term *model,
                             struct term *term, struct error *error)
{
    const struct selector *selector = &clause->selectors[index];
    *term =
        (struct term){.depth = selector_depth(selector), .predicate.condition = &clause->condition};
    TRY(bind_compared(selector, binding, &term->field, error));
    if (clause->other.hop_count) {
        struct field *other = ARENA_ARRAY(binding->arena, struct field, 1);
        if (!other)
            return arena_error(binding->arena, error);
        term->other = other;
        return bind_compared(&clause->other, binding, other, error);
    }
    if (model && predicate_suits_both(values_of(term), values_of(model))) {
        term->predicate = model->predicate;
        return OK;
    }
    /* A literal need not suit each column of `*`, or a file that has a type of its own. */
    enum status status = predicate_make(&clause->condition, values_of(term), binding->arena,
                                        &term->predicate, error);
    return status == ERR_USAGE ? OK : status;
}

static enum status prepare(struct table *table, struct error *error)
{
    struct where *where = where_of(table);
    const struct clause *clause = &where->clause;
    struct term *terms = where->terms = ARENA_ARRAY(&table->arena, struct term, clause->count);
    if (!terms)
        return arena_error(&table->arena, error);
    struct binding binding = {&table->schema, &table->schema, clause->condition.options,
                              &table->arena};
    for (size_t i = 0; i < clause->count; i++)
        TRY(bind_term(clause, i, &binding, i ? &terms[i - 1] : NULL, &terms[i], error));

    if (clause->condition.regex)
        table->memory += regex_memory(clause->condition.regex);
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct where *where = where_of(table);
    TRY(table_open_part(where->unfiltered, index, part, error));
    if (part->first_row == part->end_row)
        return OK;

    struct term *terms = ARENA_ARRAY(&part->arena, struct term, where->term_count);
    if (!terms)
        return arena_error(&part->arena, error);
    struct binding binding = {&table->schema, &part->root, where->clause.condition.options,
                              &part->arena};
    for (const struct where *step = where; step; step = step->previous) {
        struct term *own = terms + step->term_count - step->clause.count;
        for (size_t i = 0; i < step->clause.count; i++)
            TRY(bind_term(&step->clause, i, &binding, &step->terms[i], &own[i], error));
    }
    return where_filter_add(part, terms, where->term_count, error);
}

static void destroy(struct table *table)
{
    struct where *where = where_of(table);
    regex_free(where->clause.condition.regex);
    free(where);
}

static const struct table_ops ops = {prepare, open_part, .destroy = destroy};

enum status where_new(struct step_request *request, struct error *error)
{
    struct where *where = step_table_new(request, sizeof *where, &ops);
    if (!where)
        return error_memory(error);
    TRY(clause_parse(&request->in, &request->input->schema, request->options, &where->clause,
                     error));
    where->unfiltered = request->input;
    where->term_count = where->clause.count;
    return OK;
}

enum status or_new(struct step_request *request, struct error *error)
{
    if (request->input->ops != &ops)
        return step_mistake(&request->in, 0, error,
                            "or/ must come straight after where/ or another or/");
    TRY(where_new(request, error));
    struct where *where = where_of(request->table);
    where->previous = where_of(request->input);
    where->unfiltered = where->previous->unfiltered;
    where->term_count += where->previous->term_count;
    return OK;
}
