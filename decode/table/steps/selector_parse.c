/*
 * Real names hold dots and brackets ("Sepal.Length", or "items[0].price" below a select), so there
 * is no lexer: at each struct the shortest run of text that names a child, and from which the rest
 * can be read, wins. That visits each field of the schema at most once.
 */
#include "table/steps/selector_parse.h"

#include "base/bounds.h"
#include "table/steps/nearest.h"
#include "table/steps/pick.h"

struct selector_parser {
    struct step_text *in;
    const char *stops;
    size_t start;
    struct hop hops[MAX_NESTING];
    size_t hop_count;
};

static enum status parse_below(struct selector_parser *parser, const struct field *field,
                               struct error *error);

static bool at_stop(const struct selector_parser *parser)
{
    return step_at_end(parser->in) || step_sees_any(parser->in, parser->stops);
}

/* Takes a hop and reads the rest of the selector from where it leads. */
static enum status follow(struct selector_parser *parser, struct hop hop, const struct field *to,
                          struct error *error)
{
    if (parser->hop_count == COUNT_OF(parser->hops))
        return step_mistake(parser->in, parser->in->at, error, "more than %d levels", MAX_NESTING);
    size_t depth = parser->hop_count++;
    parser->hops[depth] = hop;
    enum status status = parse_below(parser, to, error);
    if (status != OK)
        parser->hop_count = depth;
    return status;
}

static enum status follow_member(struct selector_parser *parser, const struct field *parent,
                                 const struct field *child, struct error *error)
{
    return follow(parser, (struct hop){HOP_MEMBER, .number = child - parent->children}, child,
                  error);
}

static enum status follow_key(struct selector_parser *parser, const struct field *map,
                              struct span key, struct error *error)
{
    return follow(parser, (struct hop){HOP_KEY, .key = key}, pick_element_of(map), error);
}

static void skip_word(struct selector_parser *parser)
{
    if (step_take_quoted(parser->in))
        return;
    while (!at_stop(parser) && !step_sees_any(parser->in, ".["))
        parser->in->at++;
}

/* A name in quotes, or one that ends before the next dot or bracket. */
static enum status read_word(struct selector_parser *parser, struct span *word, struct error *error)
{
    struct step_text *in = parser->in;
    size_t start = in->at;
    if (step_take_quoted(in))
        return step_unquote(in, start, word, error);
    if (step_sees_any(in, "\""))
        return step_mistake(in, start, error, "expected a closing quote for this one");
    skip_word(parser);
    *word = step_since(in, start);
    return OK;
}

static enum status no_such_member(struct selector_parser *parser, const struct field *parent,
                                  size_t start, struct span word, struct error *error)
{
    struct step_text *in = parser->in;
    const char *noun = parser->hop_count ? "field" : "column";
    struct span whole = step_since(in, start);
    if (!whole.size)
        return step_expected(in, parser->hop_count ? "a field's name" : "a column's name", error);

    struct nearest nearest = nearest_child(parent, word);
    struct nearest to_whole = nearest_child(parent, whole);
    if (to_whole.distance < nearest.distance) {
        nearest = to_whole;
        word = whole;
    }
    if (!nearest.child)
        return step_mistake(in, start, error, "no %s \"%.*s\"; there are none", noun,
                            SPAN_PRINT(word));
    /* No slip of the fingers: more likely SQL, as in "id desc", or a step without its argument. */
    if (nearest.distance > MAX(2, word.size / 2))
        return step_mistake(in, start, error,
                            "no %s \"%.*s\"; schema.txt has the names, and README.txt shows how "
                            "to write each step",
                            noun, SPAN_PRINT(word));
    return step_mistake(in, start, error, "no %s \"%.*s\"; the nearest is \"%.*s\"", noun,
                        SPAN_PRINT(word), SPAN_PRINT(nearest.child->name));
}

static enum status parse_member(struct selector_parser *parser, const struct field *parent,
                                struct error *error)
{
    struct step_text *in = parser->in;
    size_t start = in->at;
    struct span word = {0};
    TRY(read_word(parser, &word, error));

    enum status status = OK;
    for (struct span name = word;; name = step_since(in, start)) {
        size_t end = in->at;
        const struct field *child = end > start ? field_child(parent, name) : NULL;
        if (!child && end > start && in->text.data[start] == '\'')
            child = field_child(parent, step_since(in, start));
        if (child) {
            status = follow_member(parser, parent, child, error);
            if (status != ERR_NOT_FOUND)
                return status;
            in->at = end;
        }
        if (at_stop(parser))
            break;
        in->at++;
        skip_word(parser);
    }
    /* A name that was found has left a mistake further on, which says more. */
    return status != OK ? status : no_such_member(parser, parent, start, word, error);
}

static enum status parse_dotted_key(struct selector_parser *parser, const struct field *map,
                                    struct error *error)
{
    size_t start = parser->in->at;
    struct span key = {0};
    TRY(read_word(parser, &key, error));
    if (parser->in->at == start)
        return step_expected(parser->in, "a key", error);
    if (key.data == parser->in->text.data + start && memchr(key.data, '*', key.size))
        return step_mistake(parser->in, start, error,
                            "expected a key; one that holds * needs quotes");
    return follow_key(parser, map, key, error);
}

static enum status close_bracket(struct step_text *in, struct error *error)
{
    return step_take(in, "]") ? OK : step_expected(in, "]", error);
}

static enum status parse_index(struct selector_parser *parser, const struct field *list,
                               struct error *error)
{
    struct step_text *in = parser->in;
    if (step_take(in, "]") || step_take(in, "*]"))
        return follow(parser, (struct hop){.kind = HOP_EACH}, pick_element_of(list), error);

    bool from_end = step_take(in, "-");
    uint64_t index = 0;
    if (!step_take_number(in, &index))
        return step_expected(in, from_end ? "an index" : "an index or ]", error);
    TRY(close_bracket(in, error));
    struct hop hop = {HOP_INDEX, .number = from_end ? -(int64_t)index : (int64_t)index};
    return follow(parser, hop, pick_element_of(list), error);
}

/* `["name"]` for a struct or a map, and `[7]` for a map. */
static enum status parse_bracketed_name(struct selector_parser *parser, const struct field *field,
                                        struct error *error)
{
    struct step_text *in = parser->in;
    size_t start = in->at;
    struct span name = {0};
    if (step_take_quoted(in)) {
        TRY(step_unquote(in, start, &name, error));
    } else {
        while (field->shape == SHAPE_MAP && step_sees_any(in, "-0123456789"))
            in->at++;
        name = step_since(in, start);
        if (!name.size)
            return step_expected(in,
                                 field->shape == SHAPE_MAP
                                     ? "a key in quotes, as this is a map and not a list"
                                     : "a name in quotes, as this is a struct and not a list",
                                 error);
    }
    if (field->shape == SHAPE_MAP) {
        TRY(close_bracket(in, error));
        return follow_key(parser, field, name, error);
    }
    const struct field *child = field_child(field, name);
    if (!child)
        return no_such_member(parser, field, start, name, error);
    TRY(close_bracket(in, error));
    return follow_member(parser, field, child, error);
}

/* Reads what follows a selector that has led to `field`. */
static enum status parse_below(struct selector_parser *parser, const struct field *field,
                               struct error *error)
{
    struct step_text *in = parser->in;
    if (at_stop(parser))
        return OK;
    if (!step_sees_any(in, ".["))
        return step_expected(in, "a dot, a bracket or the selector's end", error);

    struct span so_far = step_since(in, parser->start);
    switch (field->shape) {
    case SHAPE_LIST:
        if (step_take(in, "["))
            return parse_index(parser, field, error);
        return step_mistake(in, in->at, error, "expected [] or an index, as \"%.*s\" is a list",
                            SPAN_PRINT(so_far));
    case SHAPE_STRUCT:
    case SHAPE_MAP:
        if (step_take(in, "["))
            return parse_bracketed_name(parser, field, error);
        in->at++;
        return field->shape == SHAPE_MAP ? parse_dotted_key(parser, field, error)
                                         : parse_member(parser, field, error);
    default:
        return step_mistake(in, in->at, error,
                            "expected the selector's end, as \"%.*s\" has no fields or elements",
                            SPAN_PRINT(so_far));
    }
}

/* A leading `$` is the root, unless it begins a column's name. */
static enum status parse_from_root(struct selector_parser *parser, const struct field *schema,
                                   struct error *error)
{
    struct step_text *in = parser->in;
    enum status status = parse_member(parser, schema, error);
    if (status != ERR_NOT_FOUND)
        return status;
    in->at = parser->start;
    if (!step_take(in, "$"))
        return status;
    if (at_stop(parser) || step_sees_any(in, ".["))
        return parse_below(parser, schema, error);
    return parse_member(parser, schema, error);
}

enum status selector_parse(struct step_text *in, const struct field *schema, const char *stops,
                           struct selector *selector, struct error *error)
{
    struct selector_parser parser = {.in = in, .stops = stops, .start = in->at};
    TRY(parse_from_root(&parser, schema, error));

    struct hop *hops = ARENA_ARRAY(in->arena, struct hop, parser.hop_count);
    if (!hops)
        return arena_error(in->arena, error);
    memcpy(hops, parser.hops, parser.hop_count * sizeof *hops);
    *selector = (struct selector){step_since(in, parser.start), hops, parser.hop_count};

    /* Quotes around the whole of a column's name are no part of it. */
    struct step_text name = {.text = selector->name};
    if (parser.hop_count == 1 && step_take_quoted(&name) && step_at_end(&name))
        selector->name = schema->children[hops[0].number].name;
    return OK;
}
