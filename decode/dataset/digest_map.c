#include "dataset/digest_map.h"

#define FIRST_CAPACITY 8
#define USUAL_PROBES 6 /* to find that a key is absent, in a map that is nearly due to grow */

struct digest_slot {
    struct digest key; /* `high` is 0 in a free slot */
    union {
        uint64_t number;
        const void *pointer;
    };
};

static struct digest stored_form(struct digest key)
{
    return (struct digest){key.low, key.high | 1};
}

/* The slot that holds `key`, or the free one where it belongs. */
static struct digest_slot *probe(const struct digest_map *map, struct digest key)
{
    size_t mask = map->capacity - 1;
    size_t at = key.low & mask;
    while (map->slots[at].key.high && !digest_equal(map->slots[at].key, key))
        at = (at + 1) & mask;
    return &map->slots[at];
}

bool digest_map_reserve(struct digest_map *map, size_t extra, struct arena *arena)
{
    struct digest_map grown = *map;
    while (map->count + extra > grown.capacity / 4 * 3)
        grown.capacity = MAX(2 * grown.capacity, FIRST_CAPACITY);
    if (grown.capacity == map->capacity)
        return true;
    grown.slots = ARENA_ZEROED(arena, struct digest_slot, grown.capacity);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key.high)
            *probe(&grown, map->slots[i].key) = map->slots[i];
    }
    *map = grown;
    return true;
}

void digest_map_prefetch(const struct digest_map *map, struct digest key)
{
    for (size_t i = 0; map->capacity && i < USUAL_PROBES; i++)
        __builtin_prefetch(&map->slots[(key.low + i) & (map->capacity - 1)]);
}

const uint64_t *digest_map_find(const struct digest_map *map, struct digest key)
{
    if (!map->count)
        return NULL;
    const struct digest_slot *slot = probe(map, stored_form(key));
    return slot->key.high ? &slot->number : NULL;
}

uint64_t *digest_map_insert(struct digest_map *map, struct digest key, uint64_t initial,
                            struct arena *arena)
{
    if (!digest_map_reserve(map, 1, arena))
        return NULL;
    struct digest_slot *slot = probe(map, stored_form(key));
    if (!slot->key.high) {
        *slot = (struct digest_slot){stored_form(key), {initial}};
        map->count++;
    }
    return &slot->number;
}

const void *digest_map_find_pointer(const struct digest_map *map, struct digest key)
{
    return map->count ? probe(map, stored_form(key))->pointer : NULL;
}

const void **digest_map_insert_pointer(struct digest_map *map, struct digest key,
                                       struct arena *arena)
{
    uint64_t *number = digest_map_insert(map, key, 0, arena);
    return number ? &CONTAINER_OF(number, struct digest_slot, number)->pointer : NULL;
}

struct digest digest_key_in_any_case(uint64_t scope, struct span name)
{
    struct digest key = {.low = scope};
    uint8_t piece[64];
    for (size_t done = 0; done < name.size; done += sizeof piece) {
        size_t size = MIN(sizeof piece, name.size - done);
        for (size_t i = 0; i < size; i++) {
            uint8_t byte = name.data[done + i];
            piece[i] = byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
        }
        digest_add(&key, piece, size);
    }
    return key;
}
