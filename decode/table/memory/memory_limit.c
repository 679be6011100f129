#include "table/memory/memory_limit.h"

struct memory_limit memory_limit_of(const struct table *table, const char *step)
{
    return (struct memory_limit){.step = step,
                                 .most = budget_share(cache_budget(table->cache), SHARE_HELD_ROWS)};
}

enum status memory_claim(struct memory_limit *limit, uint64_t count, size_t size,
                         struct error *error)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes <= limit->most &&
        atomic_fetch_add(&limit->used, bytes) + bytes <= limit->most)
        return OK;
    limit->exceeded = true;
    return FAIL(error, ERR_LIMIT,
                "%s/ needs more than the limit of %zu MiB of memory; narrow the table first with "
                "where/, select/ or rows/, raise cache=, or use sort(1)",
                limit->step, limit->most / MIB);
}
