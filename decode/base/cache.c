#include "base/cache.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/list.h"

#define FIRST_BUCKET_COUNT 1024
/* Spent entries linger this long for a thread that runs a little behind the others. */
#define SPENT_BYTES (6 * MIB)
/* What malloc and the bucket array spend on an entry and its value. */
#define BOOKKEEPING_BYTES 64
/* Values of all sizes come and go, which leaves holes in the heap of about this part of them. */
#define HOLE_SHARE 8

struct cache_entry {
    struct cache *cache; /* NULL after cache_bypass() */
    struct cache_key key;
    struct cache_value value;
    /* Guarded by the cache's lock. */
    struct cache_entry *chain; /* the rest of the bucket, or of a list of victims */
    struct link idle;          /* in `kept` or `spent` exactly while unpinned */
    size_t pins;
    enum cache_hint hint;
    bool filling;
    bool hashed;
};

struct cache {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    struct cache_entry **buckets;
    size_t bucket_count;
    struct link kept; /* oldest first */
    struct link spent;
    size_t spent_bytes;
    struct cache_stats stats;
};

static size_t entry_bytes(const struct cache_entry *entry)
{
    return entry->value.bytes + entry->value.bytes / HOLE_SHARE + sizeof *entry + BOOKKEEPING_BYTES;
}

static struct cache_entry **bucket_of(const struct cache *cache, const struct cache_key *key)
{
    const uint64_t golden = 0x9e3779b97f4a7c15;
    uint64_t hash = ((key->owner.low ^ key->major) * golden ^ key->minor) * golden;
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
    *entry = (struct cache_entry){
        .cache = cache, .key = *key, .pins = 1, .filling = true, .hashed = true};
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

static void pin(struct cache *cache, struct cache_entry *entry)
{
    if (entry->pins++ > 0)
        return;
    list_remove(&entry->idle);
    if (entry->hint == CACHE_SPENT)
        cache->spent_bytes -= entry_bytes(entry);
}

static void unpin(struct cache *cache, struct cache_entry *entry, enum cache_hint hint)
{
    assert(entry->pins > 0);
    if (--entry->pins > 0)
        return;
    entry->hint = entry->hashed ? hint : CACHE_SPENT;
    if (entry->hint == CACHE_SPENT)
        cache->spent_bytes += entry_bytes(entry);
    if (entry->hashed)
        list_append(hint == CACHE_SPENT ? &cache->spent : &cache->kept, &entry->idle);
    else
        list_insert_after(&cache->spent, &entry->idle);
}

static struct cache_entry *next_victim(struct cache *cache)
{
    bool over_budget = cache->stats.used > cache->stats.budget;
    if (!list_is_empty(&cache->spent)) {
        struct cache_entry *oldest = CONTAINER_OF(cache->spent.next, struct cache_entry, idle);
        if (over_budget || !oldest->hashed || cache->spent_bytes > SPENT_BYTES)
            return oldest;
    }
    if (over_budget && !list_is_empty(&cache->kept))
        return CONTAINER_OF(cache->kept.next, struct cache_entry, idle);
    return NULL;
}

static void destroy_entry(struct cache_entry *entry)
{
    entry->value.destroy(entry->value.data);
    free(entry);
}

static void trim_and_unlock(struct cache *cache)
{
    struct cache_entry *victims = NULL;
    for (struct cache_entry *entry; (entry = next_victim(cache));) {
        pin(cache, entry);
        unhash(cache, entry);
        cache->stats.evictions += cache->stats.used > cache->stats.budget;
        cache->stats.used -= entry_bytes(entry);
        entry->chain = victims;
        victims = entry;
    }
    pthread_mutex_unlock(&cache->lock);

    while (victims) {
        struct cache_entry *entry = victims;
        victims = entry->chain;
        destroy_entry(entry);
    }
}

static void set_value(struct cache *cache, struct cache_entry *entry, struct cache_value value)
{
    entry->value = value;
    entry->filling = false;
    cache->stats.used += entry_bytes(entry);
}

struct cache *cache_new(size_t budget)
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
    pthread_cond_init(&cache->filled, NULL);
    cache->buckets = buckets;
    cache->bucket_count = FIRST_BUCKET_COUNT;
    list_init(&cache->kept);
    list_init(&cache->spent);
    cache->stats.budget = budget;
    return cache;
}

void cache_free(struct cache *cache)
{
    if (!cache)
        return;
    pthread_mutex_lock(&cache->lock);
    cache->stats.budget = 0;
    trim_and_unlock(cache);
    assert(cache->stats.entries == 0);
    pthread_cond_destroy(&cache->filled);
    pthread_mutex_destroy(&cache->lock);
    free(cache->buckets);
    free(cache);
}

enum status cache_get(struct cache *cache, struct cache_key key, cache_fill_fn *fill, void *context,
                      struct cache_entry **entry, struct error *error)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *found;
    while ((found = look_up(cache, &key)) && found->filling)
        pthread_cond_wait(&cache->filled, &cache->lock);
    if (found) {
        pin(cache, found);
        cache->stats.hits++;
        pthread_mutex_unlock(&cache->lock);
        *entry = found;
        return OK;
    }
    cache->stats.misses++;
    struct cache_entry *added = add_entry(cache, &key);
    pthread_mutex_unlock(&cache->lock);
    if (!added)
        return error_memory(error);

    struct cache_value value = {0};
    enum status status = fill(context, &value, error);

    pthread_mutex_lock(&cache->lock);
    if (status == OK) {
        set_value(cache, added, value);
        *entry = added;
    } else {
        unhash(cache, added);
        free(added);
    }
    pthread_cond_broadcast(&cache->filled);
    trim_and_unlock(cache);
    return status;
}

enum status cache_bypass(cache_fill_fn *fill, void *context, struct cache_entry **entry,
                         struct error *error)
{
    struct cache_value value = {0};
    TRY(fill(context, &value, error));
    struct cache_entry *made = malloc(sizeof *made);
    if (!made) {
        value.destroy(value.data);
        return error_memory(error);
    }
    *made = (struct cache_entry){.value = value};
    *entry = made;
    return OK;
}

struct cache_entry *cache_find(struct cache *cache, struct cache_key key)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = look_up(cache, &key);
    if (entry && entry->filling)
        entry = NULL;
    if (entry) {
        pin(cache, entry);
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
        set_value(cache, entry, value);
        unpin(cache, entry, CACHE_KEEP);
    }
    trim_and_unlock(cache);
    if (!added)
        value.destroy(value.data);
}

void *cache_data(const struct cache_entry *entry)
{
    return entry->value.data;
}

struct cache_entry *cache_retain(struct cache_entry *entry)
{
    pthread_mutex_lock(&entry->cache->lock);
    pin(entry->cache, entry);
    pthread_mutex_unlock(&entry->cache->lock);
    return entry;
}

void cache_release(struct cache_entry **entry, enum cache_hint hint)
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
    pthread_mutex_lock(&cache->lock);
    unpin(cache, held, hint);
    trim_and_unlock(cache);
}

void cache_spend(struct cache *cache, struct cache_key key)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_entry *entry = look_up(cache, &key);
    if (entry && entry->pins == 0) {
        pin(cache, entry);
        unpin(cache, entry, CACHE_SPENT);
    }
    trim_and_unlock(cache);
}

void cache_charge(struct cache_entry *entry, ptrdiff_t bytes)
{
    struct cache *cache = entry->cache;
    pthread_mutex_lock(&cache->lock);
    assert(entry->pins > 0);
    cache->stats.used -= entry_bytes(entry);
    entry->value.bytes += (size_t)bytes;
    cache->stats.used += entry_bytes(entry);
    trim_and_unlock(cache);
}

void cache_forget(struct cache_entry *entry)
{
    pthread_mutex_lock(&entry->cache->lock);
    unhash(entry->cache, entry);
    pthread_mutex_unlock(&entry->cache->lock);
}

size_t cache_budget(const struct cache *cache)
{
    return cache->stats.budget;
}

struct cache_stats cache_stats(struct cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    struct cache_stats stats = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    return stats;
}
