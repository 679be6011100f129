#include "table/steps/clause.h"

#include "table/steps/column_comparison.h"
#include "table/steps/pick.h"
#include "table/steps/predicate.h"
#include "table/steps/selector_parse.h"
#include "table/steps/unquoted_value.h"

/* Longer ones first, as they begin like the shorter. */
static const struct {
    const char *sign;
    enum relation relation;
} operators[] = {
    {"===", RELATION_EQUAL},   {"!==", RELATION_UNEQUAL}, {"==", RELATION_EQUAL},
    {"!=", RELATION_UNEQUAL},  {"<>", RELATION_UNEQUAL},  {"<=", RELATION_AT_MOST},
    {">=", RELATION_AT_LEAST}, {"=~", RELATION_MATCHES},  {"!~", RELATION_MISMATCHES},
    {"=", RELATION_EQUAL},     {"<", RELATION_LESS},      {">", RELATION_GREATER},
    {"~", RELATION_MATCHES},
};

struct clause_parser {
    struct step_text *in;
    struct binding binding;
    struct clause *clause;
    struct span *literals;
    struct field bound;
    const struct field *tested; /* the values of `bound`; NULL for `*` */
    struct unquoted_context context;
};

/* Below `select/items[].price`, that column's name still means any element. */
static enum status enter_named_lists(struct selector *selector, const struct field *schema,
                                     struct arena *arena, struct error *error)
{
    const struct field *field = &schema->children[selector->hops[0].number];
    struct step_text name = {.text = selector->hop_count == 1 ? field->name : (struct span){0}};
    while (!step_at_end(&name) && field->shape == SHAPE_LIST) {
        if (step_take(&name, "[]") || step_take(&name, "[*]")) {
            TRY(selector_extend(selector, (struct hop){.kind = HOP_EACH}, arena, error));
            field = pick_element_of(field);
        } else {
            name.at++;
        }
    }
    return OK;
}

static enum status parse_selector(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    const struct field *schema = parser->binding.schema;
    struct selector *selector = ARENA_ARRAY(in->arena, struct selector, 1);
    if (!selector)
        return arena_error(in->arena, error);
    enum status status = selector_parse(in, schema, OPERATOR_BYTES, selector, error);
    if (status == ERR_NOT_FOUND) {
        in->at = 0;
        if (step_take(in, "*") && (step_at_end(in) || step_sees_any(in, OPERATOR_BYTES)))
            return OK;
    }
    TRY(status);
    if (!selector->hop_count)
        return step_expected(in, "a column's name, or * for every column", error);

    TRY(enter_named_lists(selector, schema, in->arena, error));
    TRY(selector_bind(selector, &parser->binding, &parser->bound, error));
    parser->tested = pick_elements_at(&parser->bound, selector_depth(selector));
    parser->clause->selectors = selector;
    parser->clause->count = 1;
    parser->context.column = selector;
    return OK;
}

/* Null tests are still to be told from the others, by having no value. */
static enum status parse_operator(struct step_text *in, enum relation *relation,
                                  struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (step_take(in, operators[i].sign)) {
            *relation = operators[i].relation;
            return OK;
        }
    }
    return step_expected(in, "one of = != < <= > >= ~ !~", error);
}

/* A list or map has a text to search. Comparing takes one value. */
static enum status check_shape(const struct step_text *in, size_t at, struct span name,
                               enum shape shape, enum relation relation, struct error *error)
{
    if (shape == SHAPE_LEAF || shape == SHAPE_VARIANT ||
        (relation_is_pattern(relation) && shape != SHAPE_STRUCT))
        return OK;
    const char *found = shape == SHAPE_STRUCT ? "a struct: name one of its fields"
                        : shape == SHAPE_MAP  ? "a map: give a key, or search it with ~"
                        : at ? "a list: give an index, or put it before the operator"
                             : "a list: add [] for any element, give an index, or search it with ~";
    return step_mistake(in, at, error, "expected a single value, but \"%.*s\" is %s",
                        SPAN_PRINT(name), found);
}

/* Reads the rest of the text if it is all one quoted text. `*text` stays as it is otherwise. */
static enum status take_rest_in_quotes(struct step_text *in, struct span *text, struct error *error)
{
    struct step_text ahead = *in;
    if (!step_take_quoted(&ahead) || !step_at_end(&ahead))
        return OK;
    TRY(step_unquote(&ahead, in->at, text, error));
    *in = ahead;
    return OK;
}

/* Double quotes are part of a pattern, as JSON is full of them. Then `"^a"` can never match. */
static bool is_anchored_within_double_quotes(struct span text)
{
    size_t size = text.size;
    return size > 2 && text.data[0] == '"' && text.data[size - 1] == '"' &&
           (text.data[1] == '^' || (text.data[size - 2] == '$' && text.data[size - 3] != '\\'));
}

static enum status parse_pattern(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    struct condition *condition = &parser->clause->condition;
    size_t start = in->at;
    struct span pattern = step_rest(in);
    if (is_anchored_within_double_quotes(pattern))
        return step_mistake(in, start, error,
                            "double quotes are part of a pattern: use single quotes, or none");
    if (step_sees_any(in, "'"))
        TRY(take_rest_in_quotes(in, &pattern, error));
    parser->literals[condition->literal_count++] = pattern;

    size_t offset = 0;
    enum status status = regex_compile(pattern, &condition->regex, &offset, error);
    if (status == ERR_USAGE)
        return step_mistake(in, start + (in->at > start) + offset, error, "%s", error->text);
    return status;
}

/* `typed` is the literal as it stands in the step. */
static enum status add_literal(struct clause_parser *parser, struct span literal, struct span typed,
                               struct error *error)
{
    struct condition *condition = &parser->clause->condition;
    parser->literals[condition->literal_count++] = literal;
    if (!parser->tested)
        return OK;

    struct condition alone = {condition->relation, &literal, 1, .options = condition->options};
    struct predicate predicate;
    const struct step_text *in = parser->in;
    enum status status = predicate_make(&alone, parser->tested, in->arena, &predicate, error);
    if (status != ERR_USAGE)
        return status;
    const char *quote = typed.data[0] == '"' ? "" : "\"";
    return step_mistake(in, (size_t)(typed.data - in->text.data), error,
                        "expected %s, found %s%.*s%s", error->text, quote, SPAN_PRINT(typed),
                        quote);
}

static enum status parse_set_member(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    size_t start = in->at;
    struct span literal = {0};
    if (step_take_quoted(in)) {
        TRY(step_unquote(in, start, &literal, error));
        return add_literal(parser, literal, step_since(in, start), error);
    }
    for (struct step_text ahead = *in; !step_at_end(&ahead) && !step_sees_any(&ahead, ",}");) {
        if (ahead.text.data[ahead.at++] != ' ')
            in->at = ahead.at;
    }
    literal = step_since(in, start);
    if (!literal.size)
        return step_expected(in, "a value (or quotes around a text in braces)", error);
    TRY(unquoted_value_check(in, &parser->context, literal, error));
    return add_literal(parser, literal, literal, error);
}

static enum status parse_set(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    if (!relation_is_equality(parser->clause->condition.relation))
        return step_mistake(in, in->at - 1, error,
                            "a set goes with = or !=; for a text in braces, put it in quotes");
    do {
        step_skip_spaces(in);
        TRY(parse_set_member(parser, error));
        step_skip_spaces(in);
    } while (step_take(in, ","));
    if (!step_take(in, "}"))
        return step_expected(in, ", or } (or quotes around a text in braces)", error);
    if (!step_at_end(in))
        return step_expected(in, "the end of the step (or quotes around a text in braces)", error);
    return OK;
}

static enum status parse_other_column(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    struct selector *other = &parser->clause->other;
    enum relation relation = parser->clause->condition.relation;
    size_t start = in->at;
    if (!parser->tested)
        return step_expected(in, "a value, as * cannot be compared with a column", error);
    struct field field;
    TRY(selector_parse(in, parser->binding.schema, "", other, error));
    TRY(selector_bind(other, &parser->binding, &field, error));
    TRY(check_shape(in, start, other->name, field.shape, relation, error));
    if (columns_are_comparable(relation, parser->tested, &field))
        return OK;
    return step_mistake(
        in, start, error,
        "\"%.*s\" and \"%.*s\" cannot be compared: their types differ, or have no order",
        SPAN_PRINT(parser->bound.name), SPAN_PRINT(other->name));
}

static enum status parse_operand(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    struct step_text ahead = *in;
    struct span typed = step_rest(in);
    if (!typed.size)
        return step_expected(in, "a value", error);
    if (step_take(&ahead, "$") && step_sees_any(&ahead, ".["))
        return parse_other_column(parser, error);
    if (step_take(in, "{"))
        return parse_set(parser, error);

    struct span literal = typed;
    TRY(take_rest_in_quotes(in, &literal, error));
    if (!step_at_end(in))
        TRY(unquoted_value_check(in, &parser->context, literal, error));
    return add_literal(parser, literal, typed, error);
}

static enum status parse_condition(struct clause_parser *parser, struct error *error)
{
    struct step_text *in = parser->in;
    enum relation *relation = &parser->clause->condition.relation;
    size_t start = in->at;
    TRY(parse_operator(in, relation, error));
    if (!parser->tested && *relation != RELATION_EQUAL && *relation != RELATION_MATCHES)
        return step_mistake(in, start, error, "expected = or ~, as * searches every column");
    if (step_at_end(in) && relation_is_equality(*relation)) {
        *relation = *relation == RELATION_EQUAL ? RELATION_IS_NULL : RELATION_IS_NOT_NULL;
        return OK;
    }

    parser->context.relation = *relation;
    parser->context.selector_end = start;
    parser->context.operator_end = in->at;
    if (parser->tested)
        TRY(check_shape(in, 0, parser->bound.name, parser->tested->shape, *relation, error));
    return relation_is_pattern(*relation) ? parse_pattern(parser, error)
                                          : parse_operand(parser, error);
}

enum status clause_parse(struct step_text *in, const struct field *schema,
                         const struct scalar_options *options, struct clause *clause,
                         struct error *error)
{
    struct clause_parser parser = {
        .in = in,
        .binding = {schema, schema, options, in->arena},
        .clause = clause,
        .literals = ARENA_ARRAY(in->arena, struct span, in->text.size / strlen("x,") + 1),
        .context = {.schema = schema},
    };
    if (!parser.literals)
        return arena_error(in->arena, error);
    clause->condition = (struct condition){.literals = parser.literals, .options = options};
    TRY(parse_selector(&parser, error));
    TRY(parse_condition(&parser, error));
    if (parser.tested)
        return OK;
    bool into_lists = clause->condition.relation != RELATION_IS_NULL;
    return selectors_of_leaves(schema, into_lists, in->arena, &clause->selectors, &clause->count,
                               error);
}
