/* The select/ step. */
#include "base/bounds.h"
#include "table/steps/projection.h"
#include "table/steps/selector_parse.h"
#include "table/steps/step_request.h"

/* What `lat_*` takes and `-image` drops: the columns and fields of structs with such a header. */
struct header_pattern {
    struct span text;
    bool has_wildcards;
    bool drops;
};

struct select_parser {
    struct step_text *in;
    const struct field *schema;
    struct buffer chosen; /* of struct selector */
    size_t all_count;     /* how often `$` has come */
};

static size_t count_of(const struct buffer *selectors)
{
    return selectors->size / sizeof(struct selector);
}

static const struct selector *selectors_in(const struct buffer *selectors)
{
    return (const struct selector *)selectors->data;
}

static bool header_matches(const struct header_pattern *pattern, struct span header)
{
    if (!pattern->has_wildcards)
        return span_equal(pattern->text, header);
    const uint8_t *text = pattern->text.data;
    size_t size = pattern->text.size;
    size_t at = 0;
    size_t after_star = 0; /* a mismatch gives the last `*` one more byte */
    size_t star_end = 0;
    for (size_t i = 0; i < header.size;) {
        if (at < size && text[at] == '*') {
            after_star = ++at;
            star_end = i;
        } else if (at < size && text[at] == header.data[i]) {
            at++;
            i++;
        } else if (after_star) {
            at = after_star;
            i = ++star_end;
        } else {
            return false;
        }
    }
    while (at < size && text[at] == '*')
        at++;
    return at == size;
}

/* Appends what the pattern leaves of a selector. A struct that matches in part is taken apart. */
static enum status sift(const struct select_parser *parser, const struct header_pattern *pattern,
                        const struct selector *selector, struct buffer *out, size_t *matches,
                        struct error *error)
{
    size_t size_before = out->size;
    size_t matches_before = *matches;
    bool matched = header_matches(pattern, selector->name);
    const struct field *field = selector_target(selector, parser->schema);
    for (size_t i = 0; !matched && field->shape == SHAPE_STRUCT && i < field->child_count; i++) {
        struct selector member = *selector;
        TRY(selector_enter_member(&member, field, i, parser->in->arena, error));
        TRY(sift(parser, pattern, &member, out, matches, error));
    }
    if (*matches > matches_before)
        return OK;
    out->size = size_before;
    *matches += matched;
    if (matched != pattern->drops)
        buffer_append(out, selector, sizeof *selector);
    return OK;
}

static enum status take_columns(struct select_parser *parser, const struct header_pattern *pattern,
                                size_t *matches, struct error *error)
{
    for (size_t i = 0; i < parser->schema->child_count; i++) {
        struct selector column = {0};
        if (parser->schema->children[i].hidden)
            continue;
        TRY(selector_enter_member(&column, parser->schema, i, parser->in->arena, error));
        TRY(sift(parser, pattern, &column, &parser->chosen, matches, error));
    }
    return OK;
}

static enum status take_all_columns(struct select_parser *parser, struct error *error)
{
    size_t matches = 0;
    return take_columns(parser, &(struct header_pattern){SPAN_LITERAL("*"), .has_wildcards = true},
                        &matches, error);
}

static enum status drop_columns(struct select_parser *parser, const struct header_pattern *pattern,
                                size_t *matches, struct error *error)
{
    TRY(buffer_check(&parser->chosen, error));
    struct buffer before = parser->chosen;
    parser->chosen = (struct buffer){0};
    enum status status = OK;
    for (size_t i = 0; status == OK && i < count_of(&before); i++)
        status = sift(parser, pattern, &selectors_in(&before)[i], &parser->chosen, matches, error);
    buffer_release(&before);
    return status;
}

/* Whether the text is a selector from `at` to the next comma. If not, `error` has the mistake. */
static enum status check_selector(const struct select_parser *parser, size_t at,
                                  struct error *error)
{
    struct step_text ahead = *parser->in;
    struct selector selector;
    ahead.at = at;
    return selector_parse(&ahead, parser->schema, ",", &selector, error);
}

static enum status parse_header_pattern(struct select_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    bool is_first = in->at == 0;
    struct header_pattern pattern = {.drops = step_take(in, "-")};
    size_t start = in->at;
    enum status as_selector = check_selector(parser, start, error);
    if (as_selector != OK && as_selector != ERR_NOT_FOUND)
        return as_selector;
    if (step_take_quoted(in) && (step_at_end(in) || step_sees_any(in, ","))) {
        TRY(step_unquote(in, start, &pattern.text, error));
    } else {
        step_skip_to(in, ",");
        pattern.text = step_since(in, start);
        pattern.has_wildcards = as_selector != OK && memchr(pattern.text.data, '*', in->at - start);
    }

    size_t matches = 0;
    if (pattern.drops && is_first)
        TRY(take_all_columns(parser, error));
    if (pattern.drops)
        TRY(drop_columns(parser, &pattern, &matches, error));
    else if (pattern.has_wildcards)
        TRY(take_columns(parser, &pattern, &matches, error));
    if (matches)
        return OK;
    if (as_selector == OK)
        return step_mistake(in, start, error,
                            "\"%.*s\" is not a column, or a struct's field, chosen before this",
                            SPAN_PRINT(pattern.text));
    if (pattern.has_wildcards &&
        !memmem(pattern.text.data, pattern.text.size, "[*]", strlen("[*]")))
        return step_mistake(in, start, error, "no column matches \"%.*s\"",
                            SPAN_PRINT(pattern.text));
    return as_selector;
}

/* Reads `name=` if it comes next. Otherwise `name` stays as it is. */
static enum status parse_new_name(struct step_text *in, struct span *name, struct error *error)
{
    struct step_text ahead = *in;
    bool quoted = step_take_quoted(&ahead);
    if (!quoted)
        step_skip_to(&ahead, "=,\"");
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

static enum status parse_item(struct select_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    size_t start = in->at;
    struct span new_name = {0};
    struct selector selector;
    TRY(parse_new_name(in, &new_name, error));
    enum status status = selector_parse(in, parser->schema, ",", &selector, error);
    if (status == ERR_NOT_FOUND && !new_name.data) {
        in->at = start;
        return parse_header_pattern(parser, error);
    }
    TRY(status);
    if (selector.hop_count) {
        selector.name = new_name.data ? new_name : selector.name;
        buffer_append(&parser->chosen, &selector, sizeof selector);
        return OK;
    }
    if (new_name.data || parser->all_count++)
        return step_mistake(in, start, error, "$ is every column: give it once, with no name");
    return take_all_columns(parser, error);
}

static enum status parse_items(struct select_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    do {
        size_t start = in->at;
        TRY(parse_item(parser, error));
        /* `*,*` would let each step of a path double the columns. */
        if (count_of(&parser->chosen) > MAX_COLUMNS)
            return step_mistake(in, start, error, "more than %d columns", MAX_COLUMNS);
    } while (step_take(in, ","));
    TRY(buffer_check(&parser->chosen, error));
    return parser->chosen.size ? OK : step_mistake(in, 0, error, "no column is left");
}

enum status select_new(struct step_request *request, struct error *error)
{
    struct step_text *in = &request->in;
    struct select_parser parser = {.in = in, .schema = &request->input->schema};
    enum status status = parse_items(&parser, error);
    struct span kept = {0};
    if (status == OK)
        kept = arena_copy(in->arena, buffer_span(&parser.chosen));
    buffer_release(&parser.chosen);
    TRY(status);
    if (!kept.data)
        return arena_error(in->arena, error);

    struct projection_plan plan = {(const struct selector *)kept.data,
                                   kept.size / sizeof(struct selector), request->options,
                                   .id = request->id};
    return projection_new(request->input, plan, &request->table, error);
}
