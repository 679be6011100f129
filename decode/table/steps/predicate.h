/* The test of a where/ step: as it was typed (a condition), and fitted to a type (a predicate). */
#pragma once

#include "base/regex.h"
#include "value/numeral.h"
#include "value/rank.h"
#include "value/scalar.h"
#include "value/vector.h"

/* A comparison is the set of the orders that it accepts. */
enum relation {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_AT_MOST = RELATION_LESS | RELATION_EQUAL,
    RELATION_UNEQUAL = RELATION_LESS | RELATION_GREATER,
    RELATION_AT_LEAST = RELATION_EQUAL | RELATION_GREATER,
    RELATION_MATCHES = 8,
    RELATION_IS_NULL = 16,
    RELATION_IS_NOT_NULL = 32,
};

struct condition {
    enum relation relation;
    struct span literal;
    const struct regex *regex; /* RELATION_MATCHES */
    const struct scalar_options *options;
};

enum method {
    BY_PRESENCE, /* values are not looked at */
    BY_RANK,     /* inside or `outside` of `range` */
    BY_BYTES,    /* the stored bytes against `bytes` */
    BY_TEXT,     /* the text against the literal */
    BY_NUMERAL,  /* the text against `numeral` if it is a number too; else as BY_TEXT */
    BY_PATTERN,
};

/* Immutable. It points into its condition. */
struct predicate {
    const struct condition *condition;
    enum method method;
    struct rank_range range;
    bool outside;
    struct span bytes;
    struct numeral numeral;
};

/*
 * Fits a condition to a field's shape and type. If it does not suit them, the result is ERR_USAGE
 * with what was expected, and the predicate is one that compares text.
 */
MUST_CHECK enum status predicate_make(const struct condition *condition, const struct field *field,
                                      struct arena *arena, struct predicate *predicate,
                                      struct error *error);

/* Whether a predicate that was made for one of these fields is right for the other. */
bool predicate_suits_both(const struct field *a, const struct field *b);

/* A predicate and what one thread needs to run it. Zero the rest. */
struct judge {
    struct predicate predicate;
    struct regex_matcher *matcher;
};

void judge_release(struct judge *judge);

/* Sets verdicts[i] to 1 if entry i passes, else 0; and verdicts[vector->entries] for null. */
MUST_CHECK enum status judge_entries(struct judge *judge, const struct vector *vector,
                                     struct arena *arena, uint8_t *verdicts, struct error *error);

/* Whether a relation accepts a value that is below (negative), at or above the literal. */
static inline bool relation_accepts(enum relation relation, int order)
{
    return relation & (order < 0 ? RELATION_LESS : order > 0 ? RELATION_GREATER : RELATION_EQUAL);
}

static inline bool predicate_reads_text(const struct predicate *predicate)
{
    return predicate->method == BY_TEXT || predicate->method == BY_NUMERAL ||
           predicate->method == BY_PATTERN;
}
