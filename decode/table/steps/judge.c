/* Runs predicates. */
#include <stdlib.h>

#include "table/steps/predicate.h"
#include "value/plain_text.h"

void judge_release(struct judge *judge)
{
    free(judge->matcher);
    judge->matcher = NULL;
}

static void compare_bytes(enum relation relation, struct span literal, const struct type *type,
                          const void *values, size_t count, uint8_t *verdicts)
{
    if (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL) {
        bool wanted = relation == RELATION_EQUAL;
        for (size_t i = 0; i < count; i++)
            verdicts[i] = span_equal(type_bytes(type, values, i), literal) == wanted;
        return;
    }
    for (size_t i = 0; i < count; i++)
        verdicts[i] =
            relation_accepts(relation, span_compare(type_bytes(type, values, i), literal));
}

static void compare_numerals(const struct predicate *predicate, const struct span *texts,
                             size_t count, uint8_t *verdicts)
{
    const struct condition *condition = predicate->condition;
    for (size_t i = 0; i < count; i++) {
        struct numeral value;
        int order = numeral_parse(texts[i], &value) ? numeral_compare(&value, &predicate->numeral)
                                                    : span_compare(texts[i], condition->literal);
        verdicts[i] = relation_accepts(condition->relation, order);
    }
}

static enum status judge_texts(struct judge *judge, const struct span *texts, size_t count,
                               uint8_t *verdicts, struct error *error)
{
    const struct condition *condition = judge->predicate.condition;
    if (judge->predicate.method == BY_NUMERAL) {
        compare_numerals(&judge->predicate, texts, count, verdicts);
        return OK;
    }
    if (judge->predicate.method == BY_TEXT) {
        compare_bytes(condition->relation, condition->literal, &TYPE_OF_STRING, texts, count,
                      verdicts);
        return OK;
    }
    if (!judge->matcher)
        judge->matcher = regex_matcher_new(condition->regex);
    if (!judge->matcher)
        return error_memory(error);
    return regex_search(judge->matcher, texts, count, verdicts, error);
}

enum status judge_entries(struct judge *judge, const struct vector *vector, struct arena *arena,
                          uint8_t *verdicts, struct error *error)
{
    const struct predicate *predicate = &judge->predicate;
    enum relation relation = predicate->condition->relation;
    const struct type *type = &vector->field->type;
    size_t count = vector->entries;
    verdicts[count] = relation == RELATION_IS_NULL;
    if (!count)
        return OK;

    switch (predicate->method) {
    case BY_PRESENCE:
        memset(verdicts, relation == RELATION_IS_NOT_NULL, count);
        return OK;
    case BY_RANK:
        rank_test(type, predicate->range, predicate->outside, vector->values, count, verdicts);
        return OK;
    case BY_BYTES:
        compare_bytes(relation, predicate->bytes, type, vector->values, count, verdicts);
        return OK;
    default: {
        struct span *texts = NULL;
        TRY(plain_text_of_entries(vector, predicate->condition->options, arena, &texts, error));
        return judge_texts(judge, texts, count, verdicts, error);
    }
    }
}
