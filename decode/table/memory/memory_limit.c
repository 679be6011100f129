#include "table/memory/memory_limit.h"

#include "base/waiter.h"

/* A reader that has paused for this long may itself be waiting for the build, as diff(1) would. */
#define READER_PATIENCE_NS (2 * SECOND_NS)
/* Enough for diff(1). Readers that alternate throughout would have their results made endlessly. */
#define MOST_LOSSES 2

struct memory_limit memory_limit_of(const struct table *table, const char *step, unsigned level)
{
    return (struct memory_limit){.step = step,
                                 .cache = table->cache,
                                 .level = level,
                                 .most = budget_share(cache_budget(table->cache), SHARE_HELD_ROWS)};
}

void memory_limit_release(struct memory_limit *limit)
{
    memory_give_back(limit, limit->used);
    if (once_is_done(&limit->has_turn)) {
        if (!limit->exceeded)
            memory_note_read(limit->cache, limit->level);
        once_end_turn(&cache_build_turn(limit->cache, limit->level)->once);
    }
}

enum status memory_check(struct memory_limit *limit, uint64_t count, size_t size,
                         struct error *error)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= limit->most &&
        limit->used <= limit->most - bytes)
        return OK;
    limit->exceeded = true;
    return FAIL(error, ERR_LIMIT,
                "%s/ needs more than the limit of %zu MiB of memory; narrow the table first with "
                "where/, select/ or rows/, raise cache=, or use sort(1)",
                limit->step, budget_share(cache_budget(limit->cache), SHARE_HELD_ROWS) / MIB);
}

static enum status pause_briefly(struct error *error)
{
    const struct timespec pause = timespec_of(WAITER_POLL_NS / 4);
    nanosleep(&pause, NULL);
    return waiter_check(error);
}

static enum status try_turn(void *context, struct error *error)
{
    struct memory_limit *limit = context;
    struct build_turn *turn = cache_build_turn(limit->cache, limit->level);
    if (!limit->is_deferred && clock_now_ns() >= turn->kept_until_ns && once_try_turn(&turn->once))
        return OK;
    limit->is_deferred = true;
    return FAIL(error, ERR_LIMIT, "another large table is being built");
}

static enum status await_turn(void *context, struct error *error)
{
    struct build_turn *turn = context;
    TRY(once_begin_turn(&turn->once, error));
    enum status status = OK;
    while (status == OK && clock_now_ns() < turn->kept_until_ns)
        status = pause_briefly(error);
    if (status != OK)
        once_end_turn(&turn->once);
    return status;
}

enum status memory_await_turn(struct memory_limit *limit, struct error *error)
{
    return once_run(&limit->has_turn, await_turn, cache_build_turn(limit->cache, limit->level),
                    error);
}

/* By then the cache has evicted what it can. What its limit lacks, tasks hold outside it. */
static bool is_crowded(struct cache *cache)
{
    const struct budget *budget = cache_budget(cache);
    struct cache_stats stats = cache_stats(cache);
    size_t others = stats.used + budget->usual - MIN(stats.limit, budget->usual);
    return others > budget_share(budget, SHARE_BUILD_SCANS) &&
           others + stats.reserved > budget->most;
}

void result_pins_pause(struct result_pins *pins)
{
    struct held_results *held = cache_held_results(pins->cache);
    if (pins->is_paused || *pins->losses >= MOST_LOSSES)
        return;
    pins->is_paused = true;
    pins->losses_before = *pins->losses;
    pthread_mutex_lock(&held->lock);
    list_append(&held->paused, &pins->link);
    pthread_mutex_unlock(&held->lock);
}

void result_pins_resume(struct result_pins *pins)
{
    struct held_results *held = cache_held_results(pins->cache);
    if (!pins->is_paused)
        return;
    pins->is_paused = false;
    pthread_mutex_lock(&held->lock);
    list_remove(&pins->link);
    pthread_mutex_unlock(&held->lock);
}

/* Releases the pins of the reader that has paused longest. False if there is none. */
static bool release_paused(struct held_results *held)
{
    struct result_pins taken = {0};
    pthread_mutex_lock(&held->lock);
    if (!list_is_empty(&held->paused)) {
        struct result_pins *pins = CONTAINER_OF(held->paused.next, struct result_pins, link);
        list_remove(&pins->link);
        taken = *pins;
        pins->rows = pins->counted = NULL;
        /* All the readers of a table lose theirs at once, which counts as one time. */
        *pins->losses = pins->losses_before + 1;
    }
    pthread_mutex_unlock(&held->lock);
    cache_release(&taken.rows, CACHE_KEEP);
    cache_release(&taken.counted, CACHE_KEEP);
    return taken.is_paused;
}

static enum status fail_crowded(struct memory_limit *limit, size_t most, struct error *error)
{
    limit->exceeded = true;
    return FAIL(error, ERR_MEMORY,
                "%s/ does not fit in the limit of %zu MiB of memory beside the results that it is "
                "made from or that are being read; read one at a time, narrow the table first, or "
                "raise cache=",
                limit->step, most / MIB);
}

/* The cache evicts a result as soon as it has no pins, if its room is needed. */
static enum status await_room(struct memory_limit *limit, struct error *error)
{
    struct cache *cache = limit->cache;
    struct held_results *held = cache_held_results(cache);
    size_t most = budget_share(cache_budget(cache), SHARE_HELD_ROWS);
    uint64_t idle_since = clock_now_ns();
    while (held->bytes + cache_stats(cache).reserved > MAX(most, limit->used)) {
        uint64_t now = clock_now_ns();
        if (now < cache_build_turn(cache, 0)->awaited_until_ns)
            idle_since = now;
        else if (release_paused(held))
            continue;
        else if (now - idle_since > READER_PATIENCE_NS / 2)
            return fail_crowded(limit, most, error);
        TRY(pause_briefly(error));
    }
    return OK;
}

enum status memory_take(struct memory_limit *limit, size_t bytes, struct error *error)
{
    if (!bytes)
        return OK;
    struct build_turn *turn = cache_build_turn(limit->cache, limit->level);
    size_t used = atomic_fetch_add(&limit->used, bytes) + bytes;
    cache_reserve(limit->cache, (ptrdiff_t)bytes);
    if (!turn || !memory_is_large(limit->cache, used))
        return OK;
    TRY(once_run(&limit->has_turn, try_turn, limit, error));
    /* An earlier result cannot be evicted until its readers are through. */
    while (clock_now_ns() < turn->awaited_until_ns && is_crowded(limit->cache))
        TRY(pause_briefly(error));
    return await_room(limit, error);
}

enum status memory_claim(struct memory_limit *limit, uint64_t count, size_t size,
                         struct error *error)
{
    TRY(memory_check(limit, count, size, error));
    return memory_take(limit, count * size, error);
}

enum status memory_renew(struct memory_limit *limit, size_t bytes, struct error *error)
{
    memory_give_back(limit, bytes);
    return memory_take(limit, bytes, error);
}

void memory_give_back(struct memory_limit *limit, size_t bytes)
{
    limit->used -= bytes;
    cache_reserve(limit->cache, -(ptrdiff_t)bytes);
}

void memory_keep_turn(struct memory_limit *limit, const struct table *first)
{
    if (!once_is_done(&limit->has_turn))
        return;
    struct build_turn *turn = cache_build_turn(limit->cache, limit->level);
    turn->kept_for = first->id.low;
    turn->kept_until_ns = clock_now_ns() + READER_PATIENCE_NS;
}

void memory_end_stages(struct memory_limit *limit, const struct table *first)
{
    struct build_turn *turn = cache_build_turn(limit->cache, limit->level - 1);
    if (turn && turn->kept_for == first->id.low)
        turn->kept_until_ns = 0;
}

/* It may keep what it was made from. */
void memory_note_read(struct cache *cache, unsigned level)
{
    uint64_t until = clock_now_ns() + READER_PATIENCE_NS;
    for (unsigned i = 0; i <= level && cache_build_turn(cache, i); i++)
        cache_build_turn(cache, i)->awaited_until_ns = until;
}
