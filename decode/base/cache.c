#include "base/cache.h"

#include <assert.h>
#include <stdlib.h>

#include "base/heap.h"

#define FIRST_BUCKET_COUNT 1024
/* What malloc and the bucket array spend on an entry and its value. */
#define BOOKKEEPING_BYTES 64
#define BUILD_LEVELS 16

struct cache_entry {
    struct cache *cache; /* NULL after cache_bypass() */
    struct cache_key key;
    struct once filled;
    struct cache_value value;
    /* Guarded by the cache's lock. */
    struct cache_entry *chain; /* the rest of the bucket, or of a list of victims */
    struct link idle;          /* in the cache's `idle` or `due` exactly while unpinned */
    size_t pins;
    uint64_t used_up; /* see struct cache_share */
    bool spent;
    bool due;
    size_t counted; /* its part of the cache's `used` */
    bool hashed;
};

struct cache {
    struct budget budget;
    struct build_turn turns[BUILD_LEVELS];
    struct held_results held;
    pthread_mutex_t lock;
    struct cache_entry **buckets;
    size_t bucket_count;
    struct link idle; /* oldest first */
    struct link due;
    size_t due_bytes;
    size_t due_room;
    size_t peak;           /* since memory was last given back */
    size_t newly_reserved; /* likewise */
    struct cache_stats stats;
};

static void count_bytes(struct cache *cache, struct cache_entry *entry)
{
    cache->stats.used -= entry->counted;
    entry->counted = budget_padded(entry->value.bytes) + sizeof *entry + BOOKKEEPING_BYTES;
    cache->stats.used += entry->counted;
    cache->peak = MAX(cache->peak, cache->stats.used);
}

static struct cache_entry **bucket_of(const struct cache *cache, const struct cache_key *key)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash =
        ((key->owner.low ^ key->major) * golden ^ key->minor ^ (uintptr_t)key->type) * golden;
    return &cache->buckets[(hash >> 32) & (cache->bucket_count - 1)];
}

static struct cache_entry *look_up(const struct cache *cache, const struct cache_key *key)
{
    struct cache_entry *entry = *bucket_of(cache, key);
    while (entry && memcmp(&entry->key, key, sizeof *key) != 0)
        entry = entry->chain;
    return entry;
}

static void chain_in(struct cache *cache, struct cache_entry *entry)
{
    struct cache_entry **bucket = bucket_of(cache, &entry->key);
    entry->chain = *bucket;
    *bucket = entry;
}

/* Without memory the chains just get longer. */
static void grow_buckets(struct cache *cache)
{
    struct cache_entry **old = cache->buckets;
    size_t old_count = cache->bucket_count;
    struct cache_entry **buckets = calloc(old_count * 2, sizeof(struct cache_entry *));
    if (!buckets)
        return;
    cache->buckets = buckets;
    cache->bucket_count = old_count * 2;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            struct cache_entry *entry = old[i];
            old[i] = entry->chain;
            chain_in(cache, entry);
        }
    }
    free(old);
}

/* A new entry, pinned and waiting for its value. */
static struct cache_entry *add_entry(struct cache *cache, const struct cache_key *key)
{
    struct cache_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (struct cache_entry){.cache = cache, .key = *key, .pins = 1, .hashed = true};
    if (++cache->stats.entries > cache->bucket_count)
        grow_buckets(cache);
    chain_in(cache, entry);
    return entry;
}

static void unhash(struct cache *cache, struct cache_entry *entry)
{
    if (!entry->hashed)
        return;
    struct cache_entry **link = bucket_of(cache, &entry->key);
    while (*link != entry)
        link = &(*link)->chain;
    *link = entry->chain;
    entry->hashed = false;
    cache->stats.entries--;
}

static void pin(struct cache_entry *entry)
{
    if (entry->pins++ > 0)
        return;
    list_remove(&entry->idle);
    entry->cache->due_bytes -= entry->due ? entry->counted : 0;
}

static void destroy_entry(struct cache_entry *entry)
{
    if (once_is_done(&entry->filled))
        entry->key.type->destroy(entry->value.data);
    free(entry);
}

/* Takes an entry that has no pins out of the cache, and puts it before `victims`. */
static struct cache_entry *remove_entry(struct cache *cache, struct cache_entry *entry,
                                        struct cache_entry *victims)
{
    unhash(cache, entry);
    cache->stats.used -= entry->counted;
    entry->chain = victims;
    return entry;
}

static void trim_and_unlock(struct cache *cache, struct cache_entry *victims)
{
    while (cache->due_bytes > cache->due_room) {
        struct cache_entry *oldest = CONTAINER_OF(cache->due.next, struct cache_entry, idle);
        cache->due_bytes -= oldest->counted;
        oldest->due = false;
        list_remove(&oldest->idle);
        list_append(&cache->idle, &oldest->idle);
    }
    size_t room = budget_room_left(&cache->budget, cache->stats.limit, cache->stats.reserved);
    for (struct link *link = cache->idle.next; cache->stats.used > room && link != &cache->idle;) {
        struct cache_entry *oldest = CONTAINER_OF(link, struct cache_entry, idle);
        link = link->next;
        list_remove(&oldest->idle);
        victims = remove_entry(cache, oldest, victims);
        cache->stats.evictions++;
    }
    size_t usual = cache->budget.usual;
    bool has_shrunk = cache->peak > usual + HEAP_SPARE_BYTES && cache->stats.limit <= usual &&
                      cache->stats.used <= usual;
    if (has_shrunk)
        cache->peak = 0;
    pthread_mutex_unlock(&cache->lock);

    while (victims) {
        struct cache_entry *entry = victims;
        victims = entry->chain;
        destroy_entry(entry);
    }
    if (has_shrunk)
        heap_give_back();
}

struct cache *cache_new(struct budget budget)
{
    struct cache *cache = calloc(1, sizeof *cache);
    struct cache_entry **buckets = calloc(FIRST_BUCKET_COUNT, sizeof(struct cache_entry *));
    if (!cache || !buckets) {
        free(cache);
        free(buckets);
        return NULL;
    }
    /* It is held for nanoseconds, so a thread had better spin than sleep. */
    cache->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    cache->budget = budget;
    cache->buckets = buckets;
    cache->bucket_count = FIRST_BUCKET_COUNT;
    list_init(&cache->idle);
    list_init(&cache->due);
    cache->held.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    list_init(&cache->held.paused);
    cache->stats.limit = budget.usual;
    return cache;
}

void cache_free(struct cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    cache->stats.limit = cache->due_room = 0;
    trim_and_unlock(cache, NULL);
    assert(cache->stats.entries == 0);

    pthread_mutex_destroy(&cache->lock);
    free(cache->buckets);
    free(cache);
}

struct filling {
    struct cache_entry *entry;
    void *context;
};

static enum status fill_entry(void *context, struct error *error)
{
    const struct filling *filling = context;
    struct cache_entry *entry = filling->entry;
    TRY(entry->key.type->fill(filling->context, &entry->value, error));
    if (entry->cache)
        cache_charge(entry, 0);
    return OK;
}

/* Takes the pin on `pinned`, which is NULL if memory was short. */
static enum status await_value(struct cache_entry *pinned, void *context,
                               struct cache_entry **entry, struct error *error)
{
    if (!pinned)
        return error_memory(error);
    enum status status =
        once_run(&pinned->filled, fill_entry, &(struct filling){pinned, context}, error);
    if (status == OK)
        *entry = pinned;
    else
        cache_release(&pinned, CACHE_KEEP);
    return status;
}

enum status cache_get(struct cache *cache, struct cache_key key, void *context,
                      struct cache_entry **entry, struct error *error)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *found = look_up(cache, &key);
    ++*(found ? &cache->stats.hits : &cache->stats.misses);
    if (found)
        pin(found);
    else
        found = add_entry(cache, &key);
    pthread_mutex_unlock(&cache->lock);
    return await_value(found, context, entry, error);
}

enum status cache_bypass(const struct cache_type *type, void *context, struct cache_entry **entry,
                         struct error *error)
{
    struct cache_entry *made = malloc(sizeof *made);
    if (made)
        *made = (struct cache_entry){.key.type = type};
    return await_value(made, context, entry, error);
}

struct cache_entry *cache_find(struct cache *cache, struct cache_key key)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = look_up(cache, &key);
    if (entry && !once_is_done(&entry->filled))
        entry = NULL;
    if (entry) {
        pin(entry);
        cache->stats.hits++;
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

bool cache_contains(struct cache *cache, struct cache_key key)
{
    pthread_mutex_lock(&cache->lock);
    bool there = look_up(cache, &key) != NULL;
    pthread_mutex_unlock(&cache->lock);
    return there;
}

void cache_put(struct cache *cache, struct cache_key key, struct cache_value value)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = look_up(cache, &key) ? NULL : add_entry(cache, &key);
    bool added = entry != NULL;
    if (added) {
        entry->value = value;
        entry->filled.state = ONCE_DONE;
        count_bytes(cache, entry);
        entry->pins = 0;
        list_append(&cache->idle, &entry->idle);
    }
    trim_and_unlock(cache, NULL);
    if (!added)
        key.type->destroy(value.data);
}

void *cache_data(const struct cache_entry *entry)
{
    return entry->value.data;
}

size_t cache_bytes(const struct cache_entry *entry)
{
    return entry->value.bytes;
}

struct cache_entry *cache_retain(struct cache_entry *entry)
{
    pthread_mutex_lock(&entry->cache->lock);
    pin(entry);
    pthread_mutex_unlock(&entry->cache->lock);
    return entry;
}

/* A value that was due still is while it is had in parts. */
static void release(struct cache_entry **entry, struct cache_share share, bool due)
{
    struct cache_entry *held = *entry;
    if (!held)
        return;
    *entry = NULL;
    struct cache *cache = held->cache;
    if (!cache) {
        destroy_entry(held);
        return;
    }
    struct cache_entry *victims = NULL;
    pthread_mutex_lock(&cache->lock);
    assert(held->pins > 0);
    held->used_up += share.part;
    held->spent |= share.part && held->used_up >= share.whole;
    held->due = due || (held->due && share.whole);
    if (--held->pins == 0 && (held->spent || !held->hashed || !once_is_done(&held->filled))) {
        victims = remove_entry(cache, held, NULL);
    } else if (held->pins == 0) {
        list_append(held->due ? &cache->due : &cache->idle, &held->idle);
        cache->due_bytes += held->due ? held->counted : 0;
    }
    trim_and_unlock(cache, victims);
}

void cache_release(struct cache_entry **entry, enum cache_hint hint)
{
    release(entry, (struct cache_share){.part = hint == CACHE_SPENT}, hint == CACHE_DUE);
}

void cache_release_share(struct cache_entry **entry, struct cache_share share)
{
    release(entry, share, false);
}

void cache_charge(struct cache_entry *entry, ptrdiff_t bytes)
{
    struct cache *cache = entry->cache;
    pthread_mutex_lock(&cache->lock);
    assert(entry->pins > 0);
    assert(bytes >= 0 || (size_t)-bytes <= entry->value.bytes);
    entry->value.bytes += (size_t)bytes;
    count_bytes(cache, entry);
    trim_and_unlock(cache, NULL);
}

void cache_forget(struct cache_entry *entry)
{
    pthread_mutex_lock(&entry->cache->lock);
    unhash(entry->cache, entry);
    pthread_mutex_unlock(&entry->cache->lock);
}

void cache_set_room(struct cache *cache, struct cache_room room)
{
    pthread_mutex_lock(&cache->lock);
    cache->stats.limit = room.all;
    cache->due_room = room.due;
    pthread_mutex_unlock(&cache->lock);
}

/* A build's arrays do not fit the holes that evicted values and earlier arrays have left. */
void cache_reserve(struct cache *cache, ptrdiff_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    cache->stats.reserved += (size_t)bytes;
    cache->newly_reserved += (size_t)MAX(bytes, 0);
    size_t in_use = cache->stats.used + cache->stats.reserved;
    bool gives_back = cache->newly_reserved > HEAP_SPARE_BYTES / 2 &&
                      cache->peak + cache->newly_reserved > cache->budget.most;
    cache->peak = gives_back ? in_use : MAX(cache->peak, in_use);
    if (gives_back)
        cache->newly_reserved = 0;
    trim_and_unlock(cache, NULL);
    if (gives_back)
        heap_give_back();
}

struct build_turn *cache_build_turn(struct cache *cache, unsigned level)
{
    return level < BUILD_LEVELS ? &cache->turns[level] : NULL;
}

struct held_results *cache_held_results(struct cache *cache)
{
    return &cache->held;
}

const struct budget *cache_budget(const struct cache *cache)
{
    return &cache->budget;
}

struct cache_stats cache_stats(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_stats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
