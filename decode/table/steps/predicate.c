/* Makes predicates. */
#include "table/steps/predicate.h"

#include "table/steps/binary_literal.h"
#include "table/steps/day_ranks.h"
#include "table/steps/lower_bound.h"
#include "value/literal.h"
#include "value/numeral.h"

/* A day may take two ranges, and so does NaN: one for each sign. */
#define RANGES_PER_LITERAL DAY_RANGES

static const struct rank_range no_ranks = {1, 0};

static enum status unsuited(const char *expected, struct error *error)
{
    return FAIL(error, ERR_USAGE, "%s", expected);
}

/* The ranks that lie in `relation` to a literal. It must accept a single run of orders. */
static struct rank_range ranks_in_relation(enum relation relation, struct lower_bound bound,
                                           struct rank_range limits)
{
    if (bound.kind == BOUND_NONE)
        return relation & RELATION_LESS ? limits : no_ranks;
    bool takes_rank = relation & (bound.kind == BOUND_EQUAL ? RELATION_EQUAL : RELATION_GREATER);
    struct rank_range range = limits;
    if (!(relation & RELATION_LESS)) {
        if (!takes_rank && bound.rank == limits.high)
            return no_ranks;
        range.low = bound.rank + !takes_rank;
    }
    if (!(relation & RELATION_GREATER)) {
        if (!takes_rank && bound.rank == limits.low)
            return no_ranks;
        range.high = bound.rank - !takes_rank;
    }
    return range;
}

/* For `!=`, the ranks that are equal. Ranges that it does not need stay as they are. */
static enum status ranks_of_literal(const struct condition *condition, struct span literal,
                                    const struct type *type,
                                    struct rank_range ranges[RANGES_PER_LITERAL],
                                    struct error *error)
{
    bool is_equality = relation_is_equality(condition->relation);
    if (is_equality && day_ranks_find(literal, type, condition->options, ranges))
        return OK;

    struct lower_bound bound;
    struct rank_range limits = rank_limits(type);
    TRY(lower_bound_find(literal, type, condition->options, &bound, error));
    if (bound.kind != BOUND_NAN) {
        ranges[0] =
            ranks_in_relation(is_equality ? RELATION_EQUAL : condition->relation, bound, limits);
        return OK;
    }
    if (!is_equality)
        return unsuited("a number that can be ordered (nan is only = or !=)", error);
    rank_t largest = ((rank_t)1 << (8 * type_width(type) - 1)) - 1;
    ranges[0] = (struct rank_range){limits.high + 1, largest};
    ranges[1] = (struct rank_range){-largest, limits.low - 1};
    return OK;
}

static enum status add_ranks(struct predicate *predicate, struct span literal,
                             const struct type *type, struct rank_range *ranges,
                             struct error *error)
{
    struct rank_range found[RANGES_PER_LITERAL] = {no_ranks, no_ranks};
    TRY(ranks_of_literal(predicate->condition, literal, type, found, error));
    for (size_t i = 0; i < RANGES_PER_LITERAL; i++) {
        if (found[i].low <= found[i].high)
            ranges[predicate->count++] = found[i];
    }
    return OK;
}

static enum status add_bytes(struct predicate *predicate, struct span literal,
                             const struct type *type, struct arena *arena, struct span *bytes,
                             struct error *error)
{
    if (type->kind == TYPE_BINARY) {
        TRY(binary_literal_decode(literal, predicate->condition->options->binary, arena, &literal,
                                  error));
    } else if (type->kind == TYPE_UUID) {
        const void *value = NULL;
        enum status status = literal_parse(type, literal, arena, &value, error);
        if (status != OK)
            return status == ERR_CORRUPT ? unsuited("a UUID", error) : status;
        literal = type_bytes(type, value, 0);
    }
    bytes[predicate->count++] = literal;
    return OK;
}

/* Turns the literals into stored values. One that does not suit the type equals none of them. */
static enum status make_for_stored_values(struct predicate *predicate, const struct type *type,
                                          struct arena *arena, struct error *error)
{
    const struct condition *condition = predicate->condition;
    size_t count = condition->literal_count;
    struct rank_range *ranges = ARENA_ARRAY(arena, struct rank_range, count * RANGES_PER_LITERAL);
    struct span *bytes = ARENA_ARRAY(arena, struct span, count);
    if (!ranges || !bytes)
        return arena_error(arena, error);

    struct predicate made = {condition, rank_exists(type) ? BY_RANK : BY_BYTES, ranges, bytes, 0};
    bool all_suit = true;
    for (size_t i = 0; i < count; i++) {
        struct span literal = condition->literals[i];
        enum status status = made.method == BY_RANK
                                 ? add_ranks(&made, literal, type, ranges, error)
                                 : add_bytes(&made, literal, type, arena, bytes, error);
        if (status != OK && status != ERR_USAGE)
            return status;
        all_suit &= status == OK;
    }
    if (all_suit || relation_is_equality(condition->relation))
        *predicate = made;
    return all_suit ? OK : ERR_USAGE;
}

static enum status check_unordered(const struct condition *condition, struct error *error)
{
    if (relation_is_equality(condition->relation))
        return OK;
    return unsuited("=, != or ~ before the value, as values of this type have no order", error);
}

/* A string is printed with `\x00` for a NUL or an invalid byte, but also for those four bytes. */
static bool may_name_escapes(const struct condition *condition)
{
    for (size_t i = 0; i < condition->literal_count; i++) {
        struct span literal = condition->literals[i];
        if (literal.size && memmem(literal.data, literal.size, "\\x", strlen("\\x")))
            return relation_is_equality(condition->relation);
    }
    return false;
}

static enum status make_for_leaf(struct predicate *predicate, const struct type *type,
                                 struct arena *arena, struct error *error)
{
    if (type->kind == TYPE_STRING && may_name_escapes(predicate->condition))
        return OK;
    bool has_bytes =
        type->kind == TYPE_STRING || type->kind == TYPE_BINARY || type->kind == TYPE_UUID;
    if (rank_exists(type) || (has_bytes && !type_may_be_numeral(type)))
        return make_for_stored_values(predicate, type, arena, error);
    if (type->kind != TYPE_DECIMAL && !type_may_be_numeral(type))
        return check_unordered(predicate->condition, error);

    predicate->method = BY_MEANING;
    struct numeral number;
    for (size_t i = 0; type->kind == TYPE_DECIMAL && i < predicate->count; i++) {
        if (!numeral_parse(predicate->bytes[i], &number))
            return unsuited("a number", error);
    }
    return OK;
}

enum status predicate_make(const struct condition *condition, const struct field *field,
                           struct arena *arena, struct predicate *predicate, struct error *error)
{
    *predicate = (struct predicate){condition, BY_TEXT, .bytes = condition->literals,
                                    .count = condition->literal_count};
    if (relation_is_null_test(condition->relation))
        predicate->method = BY_PRESENCE;
    else if (relation_is_pattern(condition->relation))
        predicate->method = BY_PATTERN;
    else if (field->shape == SHAPE_LEAF)
        return make_for_leaf(predicate, &field->type, arena, error);
    else
        return check_unordered(condition, error);
    return OK;
}

bool predicate_suits_both(const struct field *a, const struct field *b)
{
    return a->shape == b->shape && type_reads_alike(&a->type, &b->type) &&
           type_may_be_numeral(&a->type) == type_may_be_numeral(&b->type);
}
