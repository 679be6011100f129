/* A hash table of how often each combination of values occurs. One thread uses it at a time. */
#pragma once

#include "base/buffer.h"
#include "base/hash.h"
#include "table/memory/row_code.h"

struct __attribute__((packed, aligned(4))) value_group {
    uint32_t key_size;
    uint64_t count;
    uint8_t key[]; /* the values, in packing_canonical */
};

static inline size_t value_group_bytes(size_t key_size)
{
    size_t bytes = offsetof(struct value_group, key) + key_size;
    return bytes + -bytes % _Alignof(struct value_group);
}

/* Odd just for keys of under 8 bytes. Of those, no two that pack the same columns share one. */
static inline uint64_t value_group_hash(struct span key)
{
    if (key.size >= sizeof(uint64_t))
        return hash_bytes(key) & ~(uint64_t)1;
    /* Each step is a bijection. */
    uint64_t word = load_u64(key.data, 0) & UINT64_MAX >> (64 - 8 * key.size);
    word = word * 0x9e3779b97f4a7c15 & UINT64_MAX >> 1;
    return ((word ^ word >> 32) << 1 | 1) * 0xbf58476d1ce4e5b9;
}

/* Start from zero. */
struct group_counts {
    size_t count;
    struct buffer groups; /* in the order in which they first occurred */
    struct group_slot *slots;
    unsigned slot_bits;

    /* The group of each combination of the current dictionaries' entries, once it has occurred. */
    struct digest dictionaries;
    struct buffer known;
};

void group_counts_release(struct group_counts *counts);

/* Completes the groups' counts. Nothing more may be added. */
void group_counts_finish(struct group_counts *counts);

size_t group_counts_bytes(const struct group_counts *counts);

/* Counts rows of vectors of the children of `wanted`. If the arena fails, it has counted none. */
MUST_CHECK enum status group_counts_add(struct group_counts *counts, const struct vector *vectors,
                                        const struct field *wanted, size_t rows,
                                        const struct scalar_options *options, struct arena *arena,
                                        struct error *error);

/* Counts keys, each once or as often as `weights` says. */
MUST_CHECK enum status group_counts_add_keys(struct group_counts *counts, const struct span *keys,
                                             const uint64_t *weights, size_t count,
                                             struct error *error);

/* The group after `group`, or the first if that is NULL. NULL at the end. */
static inline const struct value_group *group_counts_next(const struct group_counts *counts,
                                                          const struct value_group *group)
{
    size_t offset = group ? (size_t)((const uint8_t *)group - counts->groups.data) +
                                value_group_bytes(group->key_size)
                          : 0;
    return offset < counts->groups.size ? (const void *)(counts->groups.data + offset) : NULL;
}
