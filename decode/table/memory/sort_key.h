/*
 * The code whose bytes sort as the values do, with null last and NaN above every number. No key
 * is the start of another, so a row's keys can be joined, and inverting one reverses its order.
 */
#pragma once

#include "table/memory/row_code.h"
#include "value/rank.h"

extern const struct row_code sort_key_code;

/* Whether values of the type are in the order of their bytes. */
bool sort_key_is_bytes(const struct type *type);

/* As rank_of(), but every NaN is one above the limits. */
static inline rank_t sort_rank_of(const struct type *type, struct rank_range limits,
                                  const uint8_t *bytes)
{
    rank_t rank = rank_of(type, bytes);
    return type->kind == TYPE_FLOAT && !rank_is_within(rank, limits) ? limits.high + 1 : rank;
}

/* span_compare() for bytes that have SLACK behind them. Their first words mostly decide. */
static inline int sort_key_compare(struct span a, struct span b)
{
    uint64_t start_a = __builtin_bswap64(load_u64(a.data, 0));
    uint64_t start_b = __builtin_bswap64(load_u64(b.data, 0));
    if (start_a != start_b && (size_t)__builtin_clzll(start_a ^ start_b) / 8 < MIN(a.size, b.size))
        return start_a < start_b ? -1 : 1;
    return span_compare(a, b);
}

/* Inverts a key of this size in place. */
static inline void sort_key_invert(uint8_t *key, size_t size)
{
    for (size_t i = 0; i < size; i++)
        key[i] = (uint8_t)~key[i];
}

/* All values up to one that is not null, in one direction. */
struct sort_bound {
    const uint8_t *key; /* of that value; what follows it is ignored */
    size_t size;
    bool descending; /* and so the key is inverted */
};

/* For a type that has ranks; as sort_rank_of(). */
rank_t sort_bound_rank(struct sort_bound bound, const struct type *type);

/*
 * A quick test that needs no keys: sets within[i] to 0 if entry i of a conformed leaf is sure to
 * lie past the bound, and otherwise to 1.
 */
MUST_CHECK enum status sort_key_screen(const struct vector *vector, struct sort_bound bound,
                                       struct arena *arena, uint8_t *within, struct error *error);
