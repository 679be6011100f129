#include "table/step.h"

#include <assert.h>

#include "base/percent.h"
#include "table/steps/step_request.h"
#include "value/plain_text.h"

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
    struct span text = {decoded, percent_decode(encoded, decoded)};
    struct step_request request = {
        input, {name, text, .arena = &arena}, input->id, .options = options};
    digest_add_text(&request.id, name);
    digest_add_span(&request.id, text);
    scalar_options_add_to_digest(options, &request.id);
    if (find_kind(name)->make(&request, error) != OK) {
        table_release(&request.table);
        arena_release(&arena);
        return error_status(error);
    }
    assert(!request.table->arena.reserved);
    request.table->arena = arena;
    *table = request.table;
    return OK;
}
