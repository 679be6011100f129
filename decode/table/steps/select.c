#include "table/steps/select.h"

#include "table/steps/projection.h"
#include "table/steps/selector_parse.h"

/* Reads `name=` if it comes next. Otherwise `name` stays as it is. */
static enum status parse_new_name(struct step_text *in, struct span *name, struct error *error)
{
    struct step_text ahead = *in;
    bool quoted = step_take_quoted(&ahead);
    while (!quoted && !step_at_end(&ahead) && !step_sees_any(&ahead, "=,\""))
        ahead.at++;
    if (!step_sees_any(&ahead, "="))
        return OK;
    if (ahead.at == in->at)
        return step_expected(in, "a name", error);

    *name = step_since(&ahead, in->at);
    if (quoted)
        TRY(step_unquote(&ahead, in->at, name, error));
    in->at = ahead.at + 1;
    return OK;
}

static enum status add_all_columns(const struct field *schema, struct arena *arena,
                                   struct buffer *selectors, struct error *error)
{
    struct hop *hops = ARENA_ARRAY(arena, struct hop, schema->child_count);
    if (!hops)
        return arena_error(arena, error);
    for (size_t i = 0; i < schema->child_count; i++) {
        hops[i] = (struct hop){HOP_MEMBER, .number = (int64_t)i};
        struct selector selector = {schema->children[i].name, &hops[i], 1};
        if (!schema->children[i].hidden)
            buffer_append(selectors, &selector, sizeof selector);
    }
    return OK;
}

static enum status parse_items(struct step_text *in, const struct field *schema,
                               struct buffer *selectors, struct error *error)
{
    bool has_all = false;
    do {
        size_t start = in->at;
        struct span new_name = {0};
        struct selector selector;
        TRY(parse_new_name(in, &new_name, error));
        TRY(selector_parse(in, schema, ",", &selector, error));
        if (selector.hop_count) {
            selector.name = new_name.data ? new_name : selector.name;
            buffer_append(selectors, &selector, sizeof selector);
            continue;
        }
        /* Twice would let each step of a path double the columns. */
        if (new_name.data || has_all)
            return step_mistake(in, start, error, "$ is every column: give it once, with no name");
        has_all = true;
        TRY(add_all_columns(schema, in->arena, selectors, error));
    } while (step_take(in, ","));
    return buffer_check(selectors, error);
}

enum status select_new(struct table *input, struct step_text *in, struct digest id,
                       const struct scalar_options *options, struct table **table,
                       struct error *error)
{
    struct buffer selectors = {0};
    enum status status = parse_items(in, &input->schema, &selectors, error);
    struct span kept = {0};
    if (status == OK)
        kept = arena_copy(in->arena, buffer_span(&selectors));
    buffer_release(&selectors);
    TRY(status);
    if (!kept.data)
        return arena_error(in->arena, error);

    struct projection_plan plan = {
        .selectors = (const struct selector *)kept.data,
        .count = kept.size / sizeof(struct selector),
        .options = options,
        .id = id,
        .arena = *in->arena,
    };
    TRY(projection_new(input, &plan, table, error));
    *in->arena = (struct arena){0};
    return OK;
}
