#include "table/step.h"

#include <assert.h>

#include "base/percent.h"
#include "table/steps/reshape.h"
#include "table/steps/select.h"
#include "table/steps/where.h"
#include "value/plain_text.h"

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

static enum status rows_new(struct table *input, struct step_text *in, struct digest id,
                            const struct scalar_options *options, struct table **table,
                            struct error *error)
{
    (void)id;
    (void)options;
    return parse_rows(input, in, table, error);
}

static const struct step_kind {
    const char *name;
    step_new_fn *make;
    bool has_argument;
} kinds[] = {
    {"rows", rows_new, true},   {"select", select_new, true}, {"where", where_new, true},
    {"or", or_new, true},       {"each", each_new, true},     {"sort", sort_new, true},
    {"count", count_new, true}, {"sample", sample_new, true}, {"summary", summary_new, false},
};

static const struct step_kind *find_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(name, kinds[i].name) == 0)
            return &kinds[i];
    }
    return NULL;
}

bool step_is_name(const char *name)
{
    return find_kind(name) != NULL;
}

bool step_has_argument(const char *name)
{
    return find_kind(name)->has_argument;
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
    struct digest id = input->id;
    digest_add_text(&id, name);
    digest_add_span(&id, in.text);
    scalar_options_add_to_digest(options, &id);
    enum status status = find_kind(name)->make(input, &in, id, options, table, error);
    arena_release(&arena);
    return status;
}
