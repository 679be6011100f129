/*
 * Which rows of a view lie at which byte, as far as that is known.
 *
 * Threads map ranges of rows in any order; their blocks join the known ones in row order,
 * as soon as all that precedes them has. This is only the bookkeeping: the caller locks.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "view/block.h"

enum range_state {
    RANGE_WAITING,
    RANGE_RUNNING, /* its thread may use the rows without the lock */
    RANGE_DONE,
    RANGE_FAILED,
};

/* What the ranges of one part have found for its record. */
struct record_draft {
    struct buffer entries; /* in any order */
    uint64_t scanned_rows;
    uint64_t rows_left;
};

struct map_range {
    struct link link;
    enum range_state state;
    uint32_t part;
    bool opened;    /* until then it stands for the whole part, and its rows are not set */
    bool ends_part; /* so it goes last, and owns the draft */
    struct record_draft *draft;
    uint64_t first_row; /* the rows still to map */
    uint64_t end_row;
    uint64_t expected_bytes; /* of those, while it runs */
    struct buffer blocks;    /* found, but not yet known */
    uint64_t found_bytes;
    struct error failure;
};

struct block_map {
    struct buffer blocks;
    uint64_t known_bytes;
    size_t part_count;
    size_t next_part; /* the first that has no range yet */
    struct link ranges;
    size_t range_count;
    bool out_of_memory; /* for a range; until block_map_forgive() */
};

void block_map_init(struct block_map *map);
void block_map_release(struct block_map *map);

static inline size_t block_map_count(const struct block_map *map)
{
    return map->blocks.size / sizeof(struct block);
}

/* A known block, or NULL. The pointer lasts until the map changes. */
static inline struct block *block_map_block(const struct block_map *map, size_t index)
{
    return index < block_map_count(map) ? (struct block *)map->blocks.data + index : NULL;
}

/* The heap that it holds. */
size_t block_map_bytes(const struct block_map *map);

/* The first known block that ends after `offset`, or the number of blocks. */
size_t block_map_find(const struct block_map *map, uint64_t offset);

bool block_map_is_complete(const struct block_map *map);

/* The failure that keeps the map from going on, or NULL. */
const struct error *block_map_failure(const struct block_map *map);

/* Lets ranges that failed through no fault of the data be tried again. */
void block_map_forgive(struct block_map *map);

/* Whether there is a range to claim that probably starts before `horizon`. */
bool block_map_has_work(const struct block_map *map, uint64_t horizon);

/* Sets that range running and guesses its offset. NULL if there is none, or memory is short. */
struct map_range *block_map_claim(struct block_map *map, uint64_t horizon, uint64_t *offset);

/* Leaves the rows of a running range from `row` on to others. Without memory, keeps them. */
void block_map_split(struct block_map *map, struct map_range *range, uint64_t row);

/* Takes a running range's next blocks. False if memory is short. */
MUST_CHECK bool block_map_add(struct block_map *map, struct map_range *range,
                              const struct block *blocks, size_t count);

/* Ends a thread's turn at a range, which may be freed. `failure` is NULL if there was none. */
void block_map_yield(struct block_map *map, struct map_range *range, const struct error *failure);
