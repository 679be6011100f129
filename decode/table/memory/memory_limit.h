/*
 * The memory of results that are held whole. The cache makes way for one as it is built, and large
 * builds take turns. All results share one limit: a build that lacks room waits for the readers of
 * the others, then takes the results of those that have paused, and only then is refused.
 *
 * A build's level is the number of held tables that it is made from. Each level has its own turn,
 * and whoever has that waits only for work of lower levels, so there is no deadlock.
 */
#pragma once

#include "base/once.h"
#include "table/table.h"

/* The build's threads share it. */
struct memory_limit {
    const char *step; /* that makes the result */
    struct cache *cache;
    unsigned level;
    size_t most;
    atomic_size_t used;
    atomic_bool exceeded;
    atomic_bool is_deferred; /* it has failed because it grew large while the turn was taken */
    struct once has_turn;
};

struct memory_limit memory_limit_of(const struct table *table, const char *step, unsigned level);

/* For a deferred build, which starts afresh, so that those that wait hold no memory. */
MUST_CHECK enum status memory_await_turn(struct memory_limit *limit, struct error *error);

/* Gives back all that is claimed, and the turn. Not needed after memory_check() alone. */
void memory_limit_release(struct memory_limit *limit);

/* ERR_LIMIT, with what to do, unless `count` more things of `size` bytes would fit. Never waits. */
MUST_CHECK enum status memory_check(struct memory_limit *limit, uint64_t count, size_t size,
                                    struct error *error);

/* Counts `bytes`, even if it fails. A build that has grown large needs the turn, and room. */
MUST_CHECK enum status memory_take(struct memory_limit *limit, size_t bytes, struct error *error);

/* Both of those. */
MUST_CHECK enum status memory_claim(struct memory_limit *limit, uint64_t count, size_t size,
                                    struct error *error);

/* Says that claimed bytes have moved, which leaves a hole in the heap. */
MUST_CHECK enum status memory_renew(struct memory_limit *limit, size_t bytes, struct error *error);

void memory_give_back(struct memory_limit *limit, size_t bytes);

/*
 * For the first of two stages, so that the results of many do not pile up before the second: no
 * other large build of this level starts until memory_end_stages(), or until the second is overdue.
 */
void memory_keep_turn(struct memory_limit *limit, const struct table *first);
void memory_end_stages(struct memory_limit *limit, const struct table *first);

/* Whether a result is too large to be built without a turn, or to be left out of account. */
static inline bool memory_is_large(const struct cache *cache, size_t bytes)
{
    return bytes > budget_share(cache_budget(cache), SHARE_SMALL_BUILD);
}

/* Says that a large result is being read, so that its memory is worth waiting for. */
void memory_note_read(struct cache *cache, unsigned level);

/* One reader's pins on a result. Start from zero, but for the first two members. */
struct result_pins {
    struct cache *cache;
    atomic_uint *losses; /* how often the table's readers have lost their pins */
    struct cache_entry *rows;
    struct cache_entry *counted; /* what the table has counted its rows by */

    bool is_paused;
    unsigned losses_before;
    struct link link;
};

/* From one call to the other, a build may release the pins, and the reader must not touch them. */
void result_pins_pause(struct result_pins *pins);
void result_pins_resume(struct result_pins *pins);
