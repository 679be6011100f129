#include "base/budget.h"

#include <stdbool.h>

#include "base/compiler.h"

#define DEFAULT_BYTES (256 * MIB)
/* However small the cache, work gets this much: with less, each read would decode pages anew. */
#define LEAST_WORKING_BYTES (40 * MIB)

struct budget budget_make(size_t given, size_t memory, unsigned threads)
{
    size_t usual = given ? given : DEFAULT_BYTES;
    size_t most = MAX(usual, given ? LEAST_WORKING_BYTES : memory / 8);
    return (struct budget){usual, most, MAX(threads, 1)};
}

size_t budget_now(const struct budget *budget, size_t room)
{
    bool grows = budget->most > MAX(budget->usual, LEAST_WORKING_BYTES);
    return grows ? MAX(budget->usual, room) : budget->usual;
}

size_t budget_share(const struct budget *budget, enum budget_share share)
{
    switch (share) {
    case SHARE_TASKS:
        return budget->most / 4 * 3;
    case SHARE_SCAN_PAGES:
        return budget->most / 2;
    case SHARE_SLABS:
        return budget->most / 8 * 3;
    case SHARE_BATCH_TEXT:
        return MIN(budget->most, DEFAULT_BYTES) / 8;
    case SHARE_PARKED:
        return budget->most / 8;
    case SHARE_READ_AHEAD:
        return budget->most / 4;
    case SHARE_EARLY:
        return budget->usual / 4;
    case SHARE_RETAINED:
        return budget->usual / 3 * 2;
    case SHARE_SMALL_TABLE:
        return budget->usual / 8;
    case SHARE_HELD_ROWS:
        return budget->most;
    case SHARE_SMALL_BUILD:
        return budget->most / 16;
    case SHARE_BUILD_SCANS:
        return budget->most / 8;
    }
    return 0;
}

/* A page or a row that is larger than the budget stays too, or each read would make it anew. */
struct cache_room budget_cache_room(const struct budget *budget, struct memory_demand demand)
{
    size_t due = MIN(budget_padded(demand.text), budget_share(budget, SHARE_READ_AHEAD));
    size_t wanted = budget_padded(demand.pages) + due + demand.outside;
    size_t total = MAX(budget->usual, MIN(wanted, budget->most));
    size_t all = MAX(total - MIN(demand.outside, total), budget_padded(demand.largest) + due);
    return (struct cache_room){all, due};
}

/* Builds first take what the budget may still grow by, and leave others a little to go on with. */
size_t budget_room_left(const struct budget *budget, size_t room, size_t reserved)
{
    size_t growth = budget->most - MIN(MAX(room, budget->usual), budget->most);
    return room - MIN(reserved - MIN(growth, reserved), room - room / 16);
}
