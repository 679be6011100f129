#include "table/memory/group_counts.h"

#include <stdlib.h>

#include "table/memory/packing.h"

/* A group's place is one more than its offset, in units of its alignment. */
#define PLACE_UNIT _Alignof(struct value_group)
#define FIRST_SLOT_BITS 4
/* Keys are looked up this many at a time, so that their cache misses overlap. */
#define LOOKUP_KEYS 64
#define MOST_COMBINATIONS ((size_t)1 << 18)
#define PLACE_PENDING UINT32_MAX
#define BOOLEAN_VALUES 3 /* with null */

/* A short key is found and counted here, as a look at its group would miss the cache again. */
struct group_slot {
    uint64_t hash;  /* odd for a short key, and then no other key's */
    uint32_t place; /* 0 if the slot is empty */
    uint32_t count; /* still to be added to the group's */
};

static struct value_group *group_at(const struct group_counts *counts, uint32_t place)
{
    return (struct value_group *)(counts->groups.data + (size_t)(place - 1) * PLACE_UNIT);
}

/* Moves the slots in use to the front, and counts them. It has no branch to mispredict. */
static size_t gather_slots(struct group_counts *counts)
{
    struct group_slot *slots = counts->slots;
    size_t used = 0;
    for (size_t i = 0, end = slots ? (size_t)1 << counts->slot_bits : 0; i < end; i++) {
        struct group_slot slot = slots[i];
        slots[used] = slot;
        used += slot.place != 0;
    }
    return used;
}

void group_counts_finish(struct group_counts *counts)
{
    for (size_t i = 0, used = gather_slots(counts); i < used; i++)
        group_at(counts, counts->slots[i].place)->count += counts->slots[i].count;
    free(counts->slots);
    counts->slots = NULL;
    buffer_release(&counts->known);
}

void group_counts_release(struct group_counts *counts)
{
    free(counts->slots);
    buffer_release(&counts->known);
    buffer_release(&counts->groups);
    *counts = (struct group_counts){0};
}

size_t group_counts_bytes(const struct group_counts *counts)
{
    return counts->groups.capacity +
           (counts->slots ? sizeof *counts->slots << counts->slot_bits : 0);
}

static enum status grow_slots(struct group_counts *counts, struct error *error)
{
    unsigned bits = MAX(counts->slot_bits + 1, FIRST_SLOT_BITS);
    size_t mask = ((size_t)1 << bits) - 1;
    struct group_slot *slots = malloc((mask + 1) * sizeof *slots);
    if (!slots)
        return error_memory(error);
    /* Fresh pages from calloc() would fault twice: when read, and again when written. */
    explicit_bzero(slots, (mask + 1) * sizeof *slots);
    for (size_t i = 0, used = gather_slots(counts); i < used; i++) {
        struct group_slot slot = counts->slots[i];
        size_t at = slot.hash >> (64 - bits);
        while (slots[at].place)
            at = (at + 1) & mask;
        slots[at] = slot;
    }
    free(counts->slots);
    counts->slots = slots;
    counts->slot_bits = bits;
    return OK;
}

static enum status make_room(struct group_counts *counts, const struct span *keys, size_t count,
                             struct error *error)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += value_group_bytes(keys[i].size);
    if ((counts->groups.size + bytes) / PLACE_UNIT >= PLACE_PENDING - 1)
        return FAIL(error, ERR_UNSUPPORTED, "the distinct values take more than 16 GiB");
    while (2 * (counts->count + count) > (size_t)1 << counts->slot_bits)
        TRY(grow_slots(counts, error));
    return buffer_reserve(&counts->groups, bytes) ? OK : error_memory(error);
}

static ALWAYS_INLINE bool has_key(const struct value_group *group, struct span key)
{
    if (group->key_size != key.size)
        return false;
    size_t last = (key.size - 1) / sizeof(uint64_t);
    uint64_t different = (load_u64(group->key, last) ^ load_u64(key.data, last))
                         << -key.size % 8 * 8;
    for (size_t i = 0; i < last; i++)
        different |= load_u64(group->key, i) ^ load_u64(key.data, i);
    return !different;
}

static uint32_t add_group(struct group_counts *counts, struct span key)
{
    uint32_t place = (uint32_t)(counts->groups.size / PLACE_UNIT) + 1;
    struct value_group *group = group_at(counts, place);
    *group = (struct value_group){(uint32_t)key.size, 0};
    row_copy(group->key, key);
    counts->groups.size += value_group_bytes(key.size);
    counts->count++;
    return place;
}

/* Finds or adds the slots of up to LOOKUP_KEYS keys. They last until the next call. */
static enum status find_slots(struct group_counts *counts, const struct span *keys, size_t count,
                              struct group_slot **found, struct error *error)
{
    TRY(make_room(counts, keys, count, error));
    struct group_slot *slots = counts->slots;
    unsigned shift = 64 - counts->slot_bits;
    uint64_t hashes[LOOKUP_KEYS];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = value_group_hash(keys[i]);
        __builtin_prefetch(&slots[hashes[i] >> shift]);
    }
    for (size_t i = 0; i < count; i++) {
        if (hashes[i] % 2 == 0)
            __builtin_prefetch(group_at(counts, MAX(slots[hashes[i] >> shift].place, 1))->key);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i];
        size_t at = hash >> shift;
        while (slots[at].place &&
               (slots[at].hash != hash ||
                (hash % 2 == 0 && !has_key(group_at(counts, slots[at].place), keys[i]))))
            at = (at + 1) & UINT64_MAX >> shift;
        if (!slots[at].place)
            slots[at] = (struct group_slot){hash, add_group(counts, keys[i]), 0};
        found[i] = &slots[at];
    }
    return OK;
}

enum status group_counts_add_keys(struct group_counts *counts, const struct span *keys,
                                  const uint64_t *weights, size_t count, struct error *error)
{
    for (size_t first = 0; first < count; first += LOOKUP_KEYS) {
        struct group_slot *slots[LOOKUP_KEYS];
        size_t some = MIN(count - first, LOOKUP_KEYS);
        TRY(find_slots(counts, keys + first, some, slots, error));
        for (size_t i = 0; i < some; i++) {
            uint64_t sum = slots[i]->count + (weights ? weights[first + i] : 1);
            slots[i]->count = (uint32_t)sum;
            if (UNLIKELY(sum > UINT32_MAX))
                group_at(counts, slots[i]->place)->count += sum - (uint32_t)sum;
        }
    }
    return OK;
}

static bool is_boolean(const struct vector *vector)
{
    return vector->field->shape == SHAPE_LEAF && vector->field->type.kind == TYPE_BOOLEAN;
}

/*
 * How many combinations of entries the columns have, or 0 if too many to list. Sets `*id` unless
 * the entries are this batch's own.
 */
static size_t count_combinations(const struct vector *vectors, size_t count, size_t rows,
                                 struct digest *id)
{
    size_t combinations = 1;
    bool lasting = true;
    for (size_t i = 0; i < count && combinations <= MOST_COMBINATIONS; i++) {
        const struct vector *vector = &vectors[i];
        combinations *= is_boolean(vector) ? BOOLEAN_VALUES : vector->entries + 1;
        if (vector_has_dictionary(vector))
            digest_add_digest(id, vector->dictionary);
        else if (is_boolean(vector) || !vector->entries)
            digest_add_number(id, is_boolean(vector));
        else if (vector->field->origin == ORIGIN_CONSTANT && vector->field->constant)
            field_add_to_digest(vector->field, id);
        else
            lasting = false;
    }
    if (!lasting)
        *id = (struct digest){0};
    return combinations <= (lasting ? MOST_COMBINATIONS : rows) ? combinations : 0;
}

static void combine(const struct vector *vector, uint32_t *restrict combined)
{
    const uint32_t *slots = vector->slots;
    uint32_t entries = (uint32_t)vector->entries;
    size_t rows = vector->rows;
    if (is_boolean(vector)) {
        const uint8_t *values = vector->values;
        for (size_t row = 0; row < rows; row++) {
            size_t entry = slots ? slots[row] : row;
            combined[row] =
                combined[row] * BOOLEAN_VALUES + (entry < entries ? 1 + values[entry] : 0);
        }
        return;
    }
    for (size_t row = 0; row < rows; row++)
        combined[row] = combined[row] * (entries + 1) + (slots ? slots[row] : (uint32_t)row);
}

/* Finds the groups of the rows whose combinations have not occurred before. */
static enum status learn_combinations(struct group_counts *counts,
                                      const struct row_encoder *encoder,
                                      const struct vector *vectors, const struct field *wanted,
                                      const uint32_t *combined, size_t rows)
{
    uint32_t *known = (uint32_t *)counts->known.data;
    uint32_t *fresh = ARENA_ARRAY(encoder->arena, uint32_t, rows);
    struct vector *taken = ARENA_ARRAY(encoder->arena, struct vector, wanted->child_count);
    if (!fresh || !taken)
        return arena_error(encoder->arena, encoder->error);
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        if (UNLIKELY(!known[combined[row]])) {
            known[combined[row]] = PLACE_PENDING;
            fresh[count++] = (uint32_t)row;
        }
    }
    if (!count)
        return OK;
    for (size_t i = 0; i < wanted->child_count; i++)
        TRY(vector_take(&vectors[i], fresh, count, encoder->arena, &taken[i], encoder->error));
    struct span *keys = NULL;
    TRY(row_encode(encoder, taken, wanted, count, &keys));
    for (size_t first = 0; first < count; first += LOOKUP_KEYS) {
        struct group_slot *slots[LOOKUP_KEYS];
        size_t some = MIN(count - first, LOOKUP_KEYS);
        TRY(find_slots(counts, keys + first, some, slots, encoder->error));
        for (size_t i = 0; i < some; i++)
            known[combined[fresh[first + i]]] = slots[i]->place;
    }
    return OK;
}

enum status group_counts_add(struct group_counts *counts, const struct vector *vectors,
                             const struct field *wanted, size_t rows,
                             const struct scalar_options *options, struct arena *arena,
                             struct error *error)
{
    const struct row_encoder encoder = {&packing_canonical, options, arena, error};
    struct digest id = {0};
    size_t combinations = count_combinations(vectors, wanted->child_count, rows, &id);
    if (!combinations) {
        struct span *keys = NULL;
        TRY(row_encode(&encoder, vectors, wanted, rows, &keys));
        return group_counts_add_keys(counts, keys, NULL, rows, error);
    }

    uint32_t *combined = ARENA_ZEROED(arena, uint32_t, rows);
    if (!combined)
        return arena_error(arena, error);
    if (!buffer_reserve(&counts->known, combinations * sizeof *combined))
        return error_memory(error);
    if (digest_equal(id, (struct digest){0}) || !digest_equal(id, counts->dictionaries))
        memset(counts->known.data, 0, combinations * sizeof *combined);
    for (size_t i = 0; i < wanted->child_count; i++)
        combine(&vectors[i], combined);

    /* After a failure some combinations are still pending, so `known` must not be used again. */
    counts->dictionaries = (struct digest){0};
    TRY(learn_combinations(counts, &encoder, vectors, wanted, combined, rows));
    counts->dictionaries = id;
    const struct group_counts fixed = *counts;
    for (size_t row = 0; row < rows; row++)
        group_at(&fixed, load_u32(fixed.known.data, combined[row]))->count++;
    return OK;
}
