/*
 * The one LRU cache, with one byte budget, for footers, pages, dictionaries, text and indexes.
 *
 * An entry in use is pinned and never evicted. Thread-safe. Values are destroyed outside the
 * cache's lock, so a value may itself hold pins.
 */
#pragma once

#include "base/digest.h"
#include "base/error.h"

struct cache;
struct cache_entry;

/* Name an owner's kind in its digest, or keep `major` distinct among the owner's entries. */
struct cache_key {
    struct digest owner;
    uint64_t major;
    uint64_t minor;
};

struct cache_value {
    void *data;
    size_t bytes;
    void (*destroy)(void *data);
};

enum cache_hint {
    CACHE_KEEP,  /* may be wanted again */
    CACHE_SPENT, /* a scan has passed it: it goes first, and its memory is reused while warm */
};

struct cache_stats {
    size_t budget;
    size_t used;
    size_t entries;
    uint64_t hits;
    uint64_t misses;
    uint64_t evictions; /* for want of room */
};

/* Makes the value for a miss. Runs outside the lock. */
typedef enum status cache_fill_fn(void *context, struct cache_value *value, struct error *error);

struct cache *cache_new(size_t budget);
/* Every pin from outside the cache must have been released. */
void cache_free(struct cache *cache);

/*
 * Pins the entry for `key`, calling `fill` on a miss. Others who want it meanwhile wait. A failure
 * is not cached: each of them then tries for itself.
 */
MUST_CHECK enum status cache_get(struct cache *cache, struct cache_key key, cache_fill_fn *fill,
                                 void *context, struct cache_entry **entry, struct error *error);

/* An entry outside any cache, for a value that nobody else will want. It can only be released. */
MUST_CHECK enum status cache_bypass(cache_fill_fn *fill, void *context, struct cache_entry **entry,
                                    struct error *error);

/* Pins the entry if it is there and filled; otherwise NULL. Never waits. */
struct cache_entry *cache_find(struct cache *cache, struct cache_key key);

/* Whether the entry is there or being filled. It does not count as a use. */
bool cache_contains(struct cache *cache, struct cache_key key);

/* Adds an unpinned entry. Takes `value`, and destroys it if the key is taken or memory is short. */
void cache_put(struct cache *cache, struct cache_key key, struct cache_value value);

void *cache_data(const struct cache_entry *entry);

/* One more pin on an entry that the caller has pinned. */
struct cache_entry *cache_retain(struct cache_entry *entry);

/* Drops a pin and clears the pointer. NULL is fine. */
void cache_release(struct cache_entry **entry, enum cache_hint hint);

/* Turns an unpinned entry, if it is there, into a CACHE_SPENT one. */
void cache_spend(struct cache *cache, struct cache_key key);

/* Tells the cache that a pinned value has grown or shrunk. */
void cache_charge(struct cache_entry *entry, ptrdiff_t bytes);

/* Hides a pinned entry from later lookups; it is destroyed with its last pin. */
void cache_forget(struct cache_entry *entry);

size_t cache_budget(const struct cache *cache);
struct cache_stats cache_stats(struct cache *cache);
