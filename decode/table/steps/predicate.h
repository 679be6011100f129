/* A condition on literals, fitted to one type. */
#pragma once

#include "table/steps/condition.h"
#include "value/rank.h"
#include "value/vector.h"

enum method {
    BY_PRESENCE, /* values are not looked at */
    BY_RANK,     /* in one of `ranges`; in none, if the relation is negated */
    BY_BYTES,    /* the stored bytes against `bytes` */
    BY_TEXT,     /* the text against `bytes` */
    BY_MEANING,  /* as numbers, times or booleans where both texts are such; else as BY_TEXT */
    BY_PATTERN,
};

/* Immutable. It points into its condition. */
struct predicate {
    const struct condition *condition;
    enum method method;
    const struct rank_range *ranges; /* none is empty */
    const struct span *bytes;
    size_t count; /* of either */
};

/*
 * Fits a condition to a field's shape and type. If a literal does not suit them, the result is
 * ERR_USAGE with what was expected, and the predicate compares that literal as text.
 */
MUST_CHECK enum status predicate_make(const struct condition *condition, const struct field *field,
                                      struct arena *arena, struct predicate *predicate,
                                      struct error *error);

/* Whether a predicate that was made for one of these fields is right for the other. */
bool predicate_suits_both(const struct field *a, const struct field *b);

/*
 * Sets passes[i] to 1 if entry i passes, else 0; and passes[vector->entries] for null. `*matcher`
 * starts as NULL and is made when a pattern needs it; the caller frees it.
 */
MUST_CHECK enum status predicate_evaluate(const struct predicate *predicate,
                                          struct regex_matcher **matcher,
                                          const struct vector *vector, struct arena *arena,
                                          uint8_t *passes, struct error *error);

static inline bool predicate_reads_text(const struct predicate *predicate)
{
    return predicate->method == BY_TEXT || predicate->method == BY_MEANING ||
           predicate->method == BY_PATTERN;
}

/* Whether the type can hold nothing that passes. */
static inline bool predicate_is_unsatisfiable(const struct predicate *predicate)
{
    return (predicate->method == BY_RANK || predicate->method == BY_BYTES) && !predicate->count &&
           !relation_is_negated(predicate->condition->relation);
}
