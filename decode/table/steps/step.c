#include "table/step.h"

#include <assert.h>

#include "base/percent.h"
#include "table/steps/select.h"
#include "table/steps/where.h"
#include "value/plain_text.h"

bool step_is_name(const char *name)
{
    return strcmp(name, "rows") == 0 || strcmp(name, "select") == 0 || strcmp(name, "where") == 0 ||
           strcmp(name, "or") == 0;
}

static enum status parse_last_rows(struct table *input, struct step_text *in, struct table **table,
                                   struct error *error)
{
    uint64_t count = 0;
    if (!step_take_number(in, &count))
        return step_expected(in, "a number of rows", error);
    if (!step_at_end(in))
        return step_expected(in, "the end of the step", error);
    return step_last_rows(input, count, table, error);
}

static enum status parse_rows(struct table *input, struct step_text *in, struct table **table,
                              struct error *error)
{
    if (step_take(in, "-"))
        return parse_last_rows(input, in, table, error);

    uint64_t first = 0;
    if (!step_take_number(in, &first))
        return step_expected(in, "a range such as 1-1000, 5000- or -10", error);
    if (first == 0)
        return step_mistake(in, 0, error, "expected 1 or more, as rows count from 1");
    if (step_at_end(in))
        return step_rows(input, first, first, table, error);
    if (!step_take(in, "-"))
        return step_expected(in, "- or the end of the step", error);

    size_t last_at = in->at;
    uint64_t last = UINT64_MAX;
    bool has_last = step_take_number(in, &last);
    if (!step_at_end(in))
        return step_expected(in, has_last ? "the end of the step" : "a row number", error);
    if (last < first)
        return step_mistake(in, last_at, error, "expected a last row that is not before the first");
    return step_rows(input, first, last, table, error);
}

static enum status parse_step(struct table *input, struct step_text *in,
                              const struct scalar_options *options, struct table **table,
                              struct error *error)
{
    if (strcmp(in->step, "rows") == 0)
        return parse_rows(input, in, table, error);

    struct digest id = input->id;
    digest_add_text(&id, in->step);
    digest_add_span(&id, in->text);
    scalar_options_add_to_digest(options, &id);
    if (strcmp(in->step, "select") == 0)
        return select_new(input, in, id, options, table, error);
    if (strcmp(in->step, "or") == 0)
        return or_new(input, in, id, options, table, error);
    return where_new(input, in, id, options, table, error);
}

enum status step_apply(struct table *input, const char *name, const char *argument,
                       const struct scalar_options *options, struct table **table,
                       struct error *error)
{
    assert(step_is_name(name));
    struct arena arena = {0};
    struct span encoded = span_of(argument);
    uint8_t *decoded = arena_alloc(&arena, encoded.size, 1);
    if (!decoded)
        return arena_error(&arena, error);
    struct step_text in = {name, {decoded, percent_decode(encoded, decoded)}, .arena = &arena};
    enum status status = parse_step(input, &in, options, table, error);
    arena_release(&arena);
    return status;
}
