#include "table/steps/where.h"

#include <stdlib.h>

#include "table/step.h"
#include "table/steps/match.h"
#include "table/steps/selector_parse.h"

struct where {
    struct table table;
    struct arena arena;
    struct selector selector;
    struct condition condition;
    struct field field;         /* as the schema has it */
    struct predicate predicate; /* for that field, and so for most parts */
    bool skip;
};

/* Longer ones first, as they begin like the shorter. */
static const struct {
    const char *sign;
    enum relation relation;
} relations[] = {
    {"!=", RELATION_UNEQUAL}, {"<=", RELATION_AT_MOST}, {">=", RELATION_AT_LEAST},
    {"=", RELATION_EQUAL},    {"<", RELATION_LESS},     {">", RELATION_GREATER},
    {"~", RELATION_MATCHES},
};

static struct where *where_of(struct table *table)
{
    return CONTAINER_OF(table, struct where, table);
}

static enum status parse_relation(struct step_text *in, enum relation *relation,
                                  struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(relations); i++) {
        if (step_take(in, relations[i].sign)) {
            *relation = relations[i].relation;
            return OK;
        }
    }
    return step_expected(in, "one of = != < <= > >= ~", error);
}

static enum status parse_pattern(const struct step_text *in, struct condition *condition,
                                 struct error *error)
{
    size_t offset = 0;
    enum status status =
        regex_compile(condition->literal, in->arena, &condition->regex, &offset, error);
    if (status == ERR_USAGE)
        return step_mistake(in, in->at + offset, error, "%s", error->text);
    return status;
}

/* The rest of the text. `in` stays at its start, for the sake of later mistakes. */
static enum status parse_literal(const struct step_text *in, struct condition *condition,
                                 struct error *error)
{
    condition->literal = step_rest(in);
    if (condition->relation == RELATION_MATCHES)
        return parse_pattern(in, condition, error);

    struct step_text ahead = *in;
    if (step_take_quoted(&ahead) && step_at_end(&ahead))
        return step_unquote(&ahead, in->at, &condition->literal, error);
    if (!step_at_end(in))
        return OK;
    if (condition->relation == RELATION_EQUAL)
        condition->relation = RELATION_IS_NULL;
    else if (condition->relation == RELATION_UNEQUAL)
        condition->relation = RELATION_IS_NOT_NULL;
    else
        return step_expected(in, "a value", error);
    return OK;
}

/* Anything can be null, and a list or map has a text to search. Comparing takes one value. */
static enum status check_shape(const struct where *where, const struct step_text *in,
                               struct error *error)
{
    enum relation relation = where->condition.relation;
    enum shape shape = where->field.shape;
    if (shape == SHAPE_LEAF || shape == SHAPE_VARIANT || relation == RELATION_IS_NULL ||
        relation == RELATION_IS_NOT_NULL || (relation == RELATION_MATCHES && shape != SHAPE_STRUCT))
        return OK;
    const char *found = shape == SHAPE_STRUCT ? "a struct: name one of its fields"
                        : shape == SHAPE_LIST ? "a list: give an index, or search it with ~"
                                              : "a map: give a key, or search it with ~";
    return step_mistake(in, 0, error, "expected a single value, but \"%.*s\" is %s",
                        SPAN_PRINT(where->selector.name), found);
}

static enum status parse_where(struct where *where, const struct field *schema,
                               struct step_text *in, struct error *error)
{
    struct condition *condition = &where->condition;
    TRY(selector_parse(in, schema, "=!<>~", &where->selector, error));
    if (!where->selector.hop_count)
        return step_expected(in, "a column's name", error);
    TRY(parse_relation(in, &condition->relation, error));
    TRY(parse_literal(in, condition, error));

    struct binding binding = {schema, schema, condition->options, in->arena};
    TRY(selector_bind(&where->selector, &binding, &where->field, error));
    TRY(check_shape(where, in, error));
    enum status status =
        predicate_make(condition, &where->field, in->arena, &where->predicate, error);
    return status == ERR_USAGE ? step_expected(in, error->text, error) : status;
}

static enum status prepare(struct table *table, struct error *error)
{
    (void)error;
    step_inherit(table);
    table->memory = sizeof(struct where) + where_of(table)->arena.reserved;
    return OK;
}

static enum status open_part(struct table *table, size_t index, struct part *part,
                             struct error *error)
{
    const struct where *where = where_of(table);
    TRY(table_open_part(table->input, index, part, error));
    if (part->first_row == part->end_row)
        return OK;

    struct binding binding = {&table->schema, &part->root, where->condition.options, &part->arena};
    struct field field;
    TRY(selector_bind(&where->selector, &binding, &field, error));
    struct predicate predicate = where->predicate;
    if (!predicate_suits_both(&field, &where->field)) {
        /* This file has a type of its own. If the literal does not suit it, text is compared. */
        enum status status =
            predicate_make(&where->condition, &field, &part->arena, &predicate, error);
        if (status != OK && status != ERR_USAGE)
            return status;
    }
    return part_match(part, &field, &predicate, where->skip, error);
}

static void destroy(struct table *table)
{
    struct where *where = where_of(table);
    arena_release(&where->arena);
    free(where);
}

enum status where_new(struct table *input, struct step_text *in, struct digest id,
                      const struct scalar_options *options, struct table **table,
                      struct error *error)
{
    static const struct table_ops ops = {
        .prepare = prepare,
        .open_part = open_part,
        .destroy = destroy,
    };
    struct where *where = calloc(1, sizeof *where);
    if (!where)
        return error_memory(error);
    where->condition.options = options;
    enum status status = parse_where(where, &input->schema, in, error);
    if (status != OK) {
        free(where);
        return status;
    }

    const char *skip = getenv("PARQUETFS_SKIP");
    where->skip = !skip || strcmp(skip, "off") != 0;
    where->arena = *in->arena;
    *in->arena = (struct arena){0};
    table_init(&where->table, &ops, input->cache, id, input);
    *table = &where->table;
    return OK;
}
