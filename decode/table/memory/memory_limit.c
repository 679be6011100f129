#include "table/memory/memory_limit.h"

#include "base/waiter.h"

/* A reader that has paused for this long may itself be waiting for the build, as diff(1) would. */
#define READER_PATIENCE_NS (2 * SECOND_NS)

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

enum status memory_take(struct memory_limit *limit, size_t bytes, struct error *error)
{
    if (!bytes)
        return OK;
    struct build_turn *turn = cache_build_turn(limit->cache, limit->level);
    bool is_large = atomic_fetch_add(&limit->used, bytes) + bytes >
                    budget_share(cache_budget(limit->cache), SHARE_SMALL_BUILD);
    cache_reserve(limit->cache, (ptrdiff_t)bytes);
    if (!turn || !is_large)
        return OK;
    TRY(once_run(&limit->has_turn, try_turn, limit, error));
    /* An earlier result cannot be evicted until its readers are through. */
    while (clock_now_ns() < turn->awaited_until_ns && is_crowded(limit->cache))
        TRY(pause_briefly(error));
    return OK;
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
