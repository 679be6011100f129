/* How much memory there is, and who may have how much of it. Every share is decided here. */
#pragma once

#include <stddef.h>

struct budget {
    size_t usual; /* what the cache holds when no work needs more */
    size_t most;  /* what the cache and the work in progress may grow to */
    unsigned threads;
};

enum budget_share {
    SHARE_TASKS,       /* all tasks that run at once */
    SHARE_SCAN_PAGES,  /* the current pages of one scan; past it, the scan copies slabs out */
    SHARE_SLABS,       /* one slab of each column */
    SHARE_BATCH_TEXT,  /* one batch of a wide table */
    SHARE_PARKED,      /* renderers that wait for their next task */
    SHARE_READ_AHEAD,  /* text made ahead, for all readers together */
    SHARE_EARLY,       /* what threads that would else be idle make for one reader */
    SHARE_RETAINED,    /* what a sizing leaves for the read that follows it */
    SHARE_SMALL_TABLE, /* a table whose pages fit in this keeps them all */
    SHARE_HELD_ROWS,   /* a table whose rows are all in memory */
    SHARE_SMALL_BUILD, /* such a table that is built without waiting for others */
    SHARE_BUILD_SCANS, /* the pages and batches of all the threads of a build */
};

/* `given` is the user's choice, or 0 for none. `memory` is what the process may use. */
struct budget budget_make(size_t given, size_t memory, unsigned threads);

size_t budget_share(const struct budget *budget, enum budget_share share);

/* The budget as users know it, while the cache has this much room: the one given, or as grown. */
size_t budget_now(const struct budget *budget, size_t room);

/* Values of all sizes come and go, which leaves holes in the heap. */
static inline size_t budget_padded(size_t bytes)
{
    return bytes + bytes / 8;
}

/* What the work in progress asks for. */
struct memory_demand {
    size_t pages;   /* the current ones of all readers and tasks */
    size_t text;    /* made ahead of readers */
    size_t largest; /* the most that any one of them cannot do without */
    size_t outside; /* what tasks hold outside the cache */
};

struct cache_room {
    size_t all;
    size_t due; /* of that, for values that are about to be wanted */
};

struct cache_room budget_cache_room(const struct budget *budget, struct memory_demand demand);

/* What is left of the cache's `room` beside builds that have reserved so much. */
size_t budget_room_left(const struct budget *budget, size_t room, size_t reserved);
