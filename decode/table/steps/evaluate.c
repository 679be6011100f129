/* Runs predicates. */
#include "table/steps/predicate.h"
#include "value/literal.h"
#include "value/numeral.h"
#include "value/plain_text.h"
#include "value/reading.h"

static void mark_equal(struct span literal, const struct type *type, const void *values,
                       size_t count, uint8_t *restrict passes)
{
    /* The first word tells most values apart, with no call. Values have SLACK behind them. */
    uint64_t word = 0;
    uint64_t mask = 0;
    memset(&mask, 0xff, MIN(literal.size, sizeof mask));
    if (literal.size)
        memcpy(&word, literal.data, MIN(literal.size, sizeof word));
    for (size_t i = 0; i < count; i++) {
        struct span value = type_bytes(type, values, i);
        if (((load_u64(value.data, 0) & mask) == word) & (value.size == literal.size))
            passes[i] |= span_equal(value, literal);
    }
}

static void mark_bytes(enum relation relation, struct span literal, const struct type *type,
                       const void *values, size_t count, uint8_t *restrict passes)
{
    if (relation == RELATION_EQUAL) {
        mark_equal(literal, type, values, count, passes);
        return;
    }
    for (size_t i = 0; i < count; i++)
        passes[i] |= relation_accepts(relation, span_compare(type_bytes(type, values, i), literal));
}

/* A literal with no offset goes by the clock that the value shows. */
static int compare_moments(struct moment value, const struct moment *literal, bool is_whole_day)
{
    int64_t seconds = value.seconds - literal->seconds;
    if (literal->has_offset)
        seconds -= value.offset - literal->offset;
    if (is_whole_day && seconds >= 0 && seconds < SECONDS_PER_DAY)
        return 0;
    int64_t lead = seconds ? seconds : (int64_t)value.nanos - literal->nanos;
    return (lead > 0) - (lead < 0);
}

/* Writers spell a partition's value in their own ways: 1.0, True, 2024-02-29T00:00:00. */
static void mark_by_meaning(enum relation relation, struct span literal, const struct type *type,
                            const struct span *texts, size_t count, uint8_t *restrict passes)
{
    struct numeral number;
    struct moment moment;
    bool is_number = numeral_parse(literal, &number);
    bool is_moment = literal_parse_moment(literal, &moment);
    bool is_whole_day = is_moment && !moment.has_clock && relation == RELATION_EQUAL;
    const char *boolean = text_is_word(literal, "true")    ? "true"
                          : text_is_word(literal, "false") ? "false"
                                                           : NULL;
    for (size_t i = 0; i < count; i++) {
        struct numeral as_number;
        struct moment as_moment;
        int order = 0;
        if (is_number && numeral_parse(type_numeral_in(type, texts[i]), &as_number))
            order = numeral_compare(&as_number, &number);
        else if (is_moment && literal_parse_moment(texts[i], &as_moment))
            order = compare_moments(as_moment, &moment, is_whole_day);
        else if (!boolean || !text_is_word(texts[i], boolean))
            order = span_compare(texts[i], literal);
        passes[i] |= relation_accepts(relation, order);
    }
}

static enum status mark_ranks(const struct predicate *predicate, const struct vector *vector,
                              struct arena *arena, uint8_t *restrict passes, struct error *error)
{
    size_t count = vector->entries;
    uint8_t *within = arena_alloc(arena, count, 1);
    if (!within)
        return arena_error(arena, error);
    for (size_t range = 0; range < predicate->count; range++) {
        rank_test(&vector->field->type, predicate->ranges[range], false, vector->values, count,
                  within);
        for (size_t i = 0; i < count; i++)
            passes[i] |= within[i];
    }
    return OK;
}

/* Marks the entries that pass for any of the literals, with the relation not negated. */
static enum status mark_entries(const struct predicate *predicate, struct regex_matcher **matcher,
                                const struct vector *vector, struct arena *arena, uint8_t *passes,
                                struct error *error)
{
    if (predicate->method == BY_RANK)
        return mark_ranks(predicate, vector, arena, passes, error);

    const struct condition *condition = predicate->condition;
    struct type type = vector->field->type;
    const void *values = vector->values;
    if (predicate_reads_text(predicate)) {
        struct span *texts = NULL;
        TRY(plain_text_of_entries(vector, condition->options, arena, &texts, error));
        type = TYPE_OF_STRING;
        values = texts;
    }
    if (predicate->method == BY_PATTERN) {
        if (!*matcher)
            *matcher = regex_matcher_new();
        if (!*matcher)
            return error_memory(error);
        return regex_search(condition->regex, *matcher, values, vector->entries, passes, error);
    }

    enum relation relation =
        relation_is_negated(condition->relation) ? RELATION_EQUAL : condition->relation;
    for (size_t i = 0; i < predicate->count; i++) {
        if (predicate->method == BY_MEANING)
            mark_by_meaning(relation, predicate->bytes[i], &vector->field->type, values,
                            vector->entries, passes);
        else
            mark_bytes(relation, predicate->bytes[i], &type, values, vector->entries, passes);
    }
    return OK;
}

enum status predicate_evaluate(const struct predicate *predicate, struct regex_matcher **matcher,
                               const struct vector *vector, struct arena *arena, uint8_t *passes,
                               struct error *error)
{
    enum relation relation = predicate->condition->relation;
    size_t count = vector->entries;
    memset(passes, relation == RELATION_IS_NOT_NULL, count);
    passes[count] = relation == RELATION_IS_NULL;
    if (!count || predicate->method == BY_PRESENCE)
        return OK;

    TRY(mark_entries(predicate, matcher, vector, arena, passes, error));
    if (relation_is_negated(relation)) {
        for (size_t i = 0; i < count; i++)
            passes[i] ^= 1;
    }
    return OK;
}
