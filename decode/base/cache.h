/*
 * The one LRU cache, with one byte budget, for footers, pages, dictionaries, text and indexes.
 *
 * An entry in use is pinned and never evicted. Thread-safe. Values are destroyed outside the
 * cache's lock, so a value may itself hold pins.
 */
#pragma once

#include <pthread.h>

#include "base/budget.h"
#include "base/digest.h"
#include "base/list.h"
#include "base/once.h"

struct cache;
struct cache_entry;

struct cache_value {
    void *data;
    size_t bytes;
};

/* One kind of value. The module that makes such values defines it, once. */
struct cache_type {
    /* Makes the value for a miss, outside the lock. Only cache_get() and cache_bypass() need it. */
    enum status (*fill)(void *context, struct cache_value *value, struct error *error);
    void (*destroy)(void *data);
};

/* Keys of different types never meet, so each type gives the other members its own meaning. */
struct cache_key {
    const struct cache_type *type;
    struct digest owner;
    uint64_t major;
    uint64_t minor;
};

enum cache_hint {
    CACHE_KEEP,  /* may be wanted again */
    CACHE_DUE,   /* is about to be wanted: it outstays the rest, within the room for such values */
    CACHE_SPENT, /* goes with its last pin, so that its memory is reused while warm */
};

/* How much of a value one user has had. When the parts add up to the whole, it is spent. */
struct cache_share {
    uint64_t part;
    uint64_t whole;
};

struct cache_stats {
    size_t limit;
    size_t used;
    size_t reserved;
    size_t entries;
    uint64_t hits;
    uint64_t misses;
    uint64_t evictions; /* for want of room */
};

struct cache *cache_new(struct budget budget);
/* Every pin from outside the cache must have been released. */
void cache_free(struct cache *cache);

/* Pins the entry for `key`. A miss is filled as by once_run(), so a failure is not cached. */
MUST_CHECK enum status cache_get(struct cache *cache, struct cache_key key, void *context,
                                 struct cache_entry **entry, struct error *error);

/* An entry outside any cache, for a value that nobody else will want. It can only be released. */
MUST_CHECK enum status cache_bypass(const struct cache_type *type, void *context,
                                    struct cache_entry **entry, struct error *error);

/* Pins the entry if it is there and filled; otherwise NULL. Never waits. */
struct cache_entry *cache_find(struct cache *cache, struct cache_key key);

/* Whether the entry is there or being filled. It does not count as a use. */
bool cache_contains(struct cache *cache, struct cache_key key);

/* Adds an unpinned entry. Takes `value`, and destroys it if the key is taken or memory is short. */
void cache_put(struct cache *cache, struct cache_key key, struct cache_value value);

void *cache_data(const struct cache_entry *entry);
size_t cache_bytes(const struct cache_entry *entry);

/* One more pin on an entry that the caller has pinned. */
struct cache_entry *cache_retain(struct cache_entry *entry);

/* These drop a pin and clear the pointer. NULL is fine. */
void cache_release(struct cache_entry **entry, enum cache_hint hint);
void cache_release_share(struct cache_entry **entry, struct cache_share share);

/* Tells the cache that a pinned value has grown or shrunk. */
void cache_charge(struct cache_entry *entry, ptrdiff_t bytes);

/* Hides a pinned entry from later lookups; it is destroyed with its last pin. */
void cache_forget(struct cache_entry *entry);

/* Changes what the cache may hold, from its next release or fill on. */
void cache_set_room(struct cache *cache, struct cache_room room);

/* Makes way for a value that is being built, or with a negative number takes that back. */
void cache_reserve(struct cache *cache, ptrdiff_t bytes);

/* Large values are built one at a time; see table/memory/memory_limit.h. */
struct build_turn {
    struct once once;
    _Atomic uint64_t awaited_until_ns; /* the readers of earlier values */
    _Atomic uint64_t kept_until_ns;    /* for the second stage of the last build */
    _Atomic uint64_t kept_for;
};

/* NULL past the last level. */
struct build_turn *cache_build_turn(struct cache *cache, unsigned level);

/* Such values once they are built. */
struct held_results {
    _Atomic size_t bytes;
    pthread_mutex_t lock;
    struct link paused; /* their readers, between reads */
};
struct held_results *cache_held_results(struct cache *cache);

const struct budget *cache_budget(const struct cache *cache);
struct cache_stats cache_stats(struct cache *cache);
