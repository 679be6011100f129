/* A hash table from digests to numbers or pointers, in an arena. A zeroed map is empty. */
#pragma once

#include "base/arena.h"
#include "base/digest.h"

struct digest_map {
    struct digest_slot *slots;
    size_t capacity;
    size_t count;
};

/* The number under `key`, or NULL. */
const uint64_t *digest_map_find(const struct digest_map *map, struct digest key);

/*
 * The number under `key`, which starts as `initial` if the key is new. The pointer is valid until
 * the next insertion. NULL if the arena fails.
 */
uint64_t *digest_map_insert(struct digest_map *map, struct digest key, uint64_t initial,
                            struct arena *arena);

/* The same for a map of pointers. Both an absent key and a new one have NULL. */
const void *digest_map_find_pointer(const struct digest_map *map, struct digest key);
const void **digest_map_insert_pointer(struct digest_map *map, struct digest key,
                                       struct arena *arena);

/* Makes room for `extra` more keys. A map that lacks it moves, whole, into `arena`. */
MUST_CHECK bool digest_map_reserve(struct digest_map *map, size_t extra, struct arena *arena);

/* Says that `key` will soon be looked for, which pays in a map that outgrows the CPU's caches. */
void digest_map_prefetch(const struct digest_map *map, struct digest key);

/* A key for `bytes` that differs from one `scope` to another. */
static inline struct digest digest_key(uint64_t scope, struct span bytes)
{
    struct digest key = {.low = scope};
    digest_add_span(&key, bytes);
    return key;
}

static inline struct digest digest_key_of_number(uint64_t scope, int64_t number)
{
    return digest_key(scope, (struct span){(const uint8_t *)&number, sizeof number});
}

/* A key that is the same for all names that differ only in the case of ASCII letters. */
struct digest digest_key_in_any_case(uint64_t scope, struct span name);
