/* Makes predicates. */
#include "table/steps/predicate.h"

#include "base/base64.h"
#include "base/percent.h"
#include "table/steps/placing.h"
#include "value/literal.h"

static const struct rank_range no_ranks = {1, 0};

static bool is_ordering(enum relation relation)
{
    return relation != RELATION_EQUAL && relation != RELATION_UNEQUAL;
}

static enum status unsuited(const char *expected, struct error *error)
{
    return FAIL(error, ERR_USAGE, "%s", expected);
}

/* The ranks that lie in `relation` to a literal. It must accept a single run of orders. */
static struct rank_range ranks_in_relation(enum relation relation, struct placing literal,
                                           struct rank_range limits)
{
    if (literal.how == PLACED_BEYOND)
        return relation & RELATION_LESS ? limits : no_ranks;
    bool takes_rank = relation & (literal.how == PLACED_AT ? RELATION_EQUAL : RELATION_GREATER);
    struct rank_range range = limits;
    if (!(relation & RELATION_LESS)) {
        if (!takes_rank && literal.rank == limits.high)
            return no_ranks;
        range.low = literal.rank + !takes_rank;
    }
    if (!(relation & RELATION_GREATER)) {
        if (!takes_rank && literal.rank == limits.low)
            return no_ranks;
        range.high = literal.rank - !takes_rank;
    }
    return range;
}

static enum status make_by_rank(struct predicate *predicate, const struct type *type,
                                struct error *error)
{
    const struct condition *condition = predicate->condition;
    enum relation relation = condition->relation;
    struct placing placing;
    TRY(place_literal(condition->literal, type, condition->options, &placing, error));
    if (placing.how == PLACED_APART) {
        if (is_ordering(relation))
            return unsuited("a number that can be ordered (nan is only = or !=)", error);
        predicate->range = rank_limits(type);
        predicate->outside = relation == RELATION_EQUAL;
    } else {
        predicate->outside = relation == RELATION_UNEQUAL;
        predicate->range = ranks_in_relation(predicate->outside ? RELATION_EQUAL : relation,
                                             placing, rank_limits(type));
    }
    predicate->method = BY_RANK;
    return OK;
}

/* Returns false unless the text is pairs of digits. */
static bool decode_hex(struct span text, uint8_t *out, size_t *size)
{
    for (size_t i = 0; i + 1 < text.size; i += 2) {
        int high = hex_digit_value(text.data[i]);
        int low = hex_digit_value(text.data[i + 1]);
        if (high < 0 || low < 0)
            return false;
        out[(*size)++] = (uint8_t)(high << 4 | low);
    }
    return text.size % 2 == 0;
}

static void decode_escapes(struct span text, uint8_t *out, size_t *size)
{
    const size_t escape_size = strlen("\\x0a");
    for (size_t i = 0; i < text.size;) {
        const uint8_t *at = text.data + i;
        if (text.size - i >= escape_size && at[0] == '\\' && at[1] == 'x' &&
            decode_hex((struct span){at + 2, 2}, out, size))
            i += escape_size;
        else
            out[(*size)++] = text.data[i++];
    }
}

/* The inverse of what the views do to a byte array. */
static enum status decode_binary(struct span text, enum binary_format format, struct arena *arena,
                                 struct span *bytes, struct error *error)
{
    uint8_t *out = arena_alloc(arena, text.size, 1);
    if (!out)
        return arena_error(arena, error);
    *bytes = (struct span){out, 0};
    if (format == BINARY_ESCAPED) {
        decode_escapes(text, out, &bytes->size);
        return OK;
    }
    if (format == BINARY_HEX)
        return decode_hex(text, out, &bytes->size) ? OK
                                                   : unsuited("pairs of hexadecimal digits", error);
    return base64_decode(text, out, &bytes->size) ? OK : unsuited("base64", error);
}

static enum status make_by_bytes(struct predicate *predicate, const struct type *type,
                                 struct arena *arena, struct error *error)
{
    const struct condition *condition = predicate->condition;
    predicate->bytes = condition->literal;
    if (type->kind == TYPE_BINARY) {
        TRY(decode_binary(condition->literal, condition->options->binary, arena, &predicate->bytes,
                          error));
    } else if (type->kind == TYPE_UUID) {
        const void *value = NULL;
        enum status status = literal_parse(type, condition->literal, arena, &value, error);
        if (status != OK)
            return status == ERR_CORRUPT ? unsuited("a UUID", error) : status;
        predicate->bytes = type_bytes(type, value, 0);
    }
    predicate->method = BY_BYTES;
    return OK;
}

static bool is_partition(const struct type *type)
{
    return type->annotation && strcmp(type->annotation, "partition") == 0;
}

static enum status make_unordered(const struct predicate *predicate, struct error *error)
{
    if (is_ordering(predicate->condition->relation))
        return unsuited("=, != or ~ before the value, as values of this type have no order", error);
    return OK;
}

static enum status make_for_leaf(struct predicate *predicate, const struct type *type,
                                 struct arena *arena, struct error *error)
{
    if (rank_exists(type))
        return make_by_rank(predicate, type, error);
    if (type->kind == TYPE_DECIMAL || is_partition(type)) {
        if (numeral_parse(predicate->condition->literal, &predicate->numeral)) {
            predicate->method = BY_NUMERAL;
            return OK;
        }
        if (type->kind == TYPE_DECIMAL)
            return unsuited("a number", error);
    }
    if (type->kind == TYPE_STRING || type->kind == TYPE_BINARY || type->kind == TYPE_UUID)
        return make_by_bytes(predicate, type, arena, error);
    return make_unordered(predicate, error);
}

enum status predicate_make(const struct condition *condition, const struct field *field,
                           struct arena *arena, struct predicate *predicate, struct error *error)
{
    *predicate = (struct predicate){.condition = condition, .method = BY_TEXT};
    if (condition->relation == RELATION_IS_NULL || condition->relation == RELATION_IS_NOT_NULL)
        predicate->method = BY_PRESENCE;
    else if (condition->relation == RELATION_MATCHES)
        predicate->method = BY_PATTERN;
    else if (field->shape == SHAPE_LEAF)
        return make_for_leaf(predicate, &field->type, arena, error);
    else
        return make_unordered(predicate, error);
    return OK;
}

bool predicate_suits_both(const struct field *a, const struct field *b)
{
    return a->shape == b->shape && type_reads_alike(&a->type, &b->type) &&
           is_partition(&a->type) == is_partition(&b->type);
}
