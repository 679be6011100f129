#include "view/block_map.h"

#include <stdlib.h>

/* Bounds the memory of ranges that are done but wait for a slow one before them. */
#define MOST_RANGES 256

static struct map_range *range_at(const struct link *link)
{
    return CONTAINER_OF(link, struct map_range, link);
}

void block_map_init(struct block_map *map)
{
    *map = (struct block_map){0};
    list_init(&map->ranges);
}

static void drop_range(struct block_map *map, struct map_range *range)
{
    list_remove(&range->link);
    map->range_count--;
    if (range->ends_part) {
        buffer_release(&range->draft->entries);
        free(range->draft);
    }
    buffer_release(&range->blocks);
    free(range);
}

void block_map_release(struct block_map *map)
{
    for (struct link *link = map->ranges.next, *next; link != &map->ranges; link = next) {
        next = link->next;
        drop_range(map, range_at(link));
    }
    buffer_release(&map->blocks);
}

size_t block_map_bytes(const struct block_map *map)
{
    size_t bytes = map->blocks.capacity + map->range_count * sizeof(struct map_range);
    LIST_FOR_EACH (link, &map->ranges)
        bytes += range_at(link)->ends_part ? range_at(link)->draft->entries.capacity : 0;
    return bytes;
}

size_t block_map_find(const struct block_map *map, uint64_t offset)
{
    size_t low = 0, high = block_map_count(map);
    const struct block *blocks = block_map_block(map, 0);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (blocks[middle].offset + blocks[middle].bytes <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool block_map_is_complete(const struct block_map *map)
{
    return map->next_part == map->part_count && map->range_count == 0;
}

const struct error *block_map_failure(const struct block_map *map)
{
    static const struct error shortage = {ERR_MEMORY, .text = "out of memory"};
    if (map->range_count == 0)
        return map->out_of_memory ? &shortage : NULL;
    const struct map_range *first = range_at(map->ranges.next);
    return first->state == RANGE_FAILED ? &first->failure : NULL;
}

void block_map_forgive(struct block_map *map)
{
    map->out_of_memory = false;
    LIST_FOR_EACH (link, &map->ranges) {
        struct map_range *range = range_at(link);
        if (range->state == RANGE_FAILED && !status_is_lasting(range->failure.status))
            range->state = RANGE_WAITING;
    }
}

/* Gives the first waiting range, or NULL for a new one on the next part. */
static bool find_work(const struct block_map *map, uint64_t horizon, struct map_range **waiting,
                      uint64_t *offset)
{
    *waiting = NULL;
    *offset = map->known_bytes;
    if (map->range_count >= MOST_RANGES)
        horizon = MIN(horizon, map->known_bytes + 1);
    LIST_FOR_EACH (link, &map->ranges) {
        struct map_range *range = range_at(link);
        if (range->state == RANGE_FAILED)
            return false;
        *offset += range->found_bytes + range->expected_bytes;
        if (range->state == RANGE_WAITING) {
            *waiting = range;
            return *offset < horizon;
        }
    }
    return map->next_part < map->part_count && map->range_count < MOST_RANGES && *offset < horizon;
}

bool block_map_has_work(const struct block_map *map, uint64_t horizon)
{
    struct map_range *waiting;
    uint64_t offset;
    return find_work(map, horizon, &waiting, &offset);
}

struct map_range *block_map_claim(struct block_map *map, uint64_t horizon, uint64_t *offset)
{
    struct map_range *found;
    if (!find_work(map, horizon, &found, offset))
        return NULL;
    if (!found) {
        found = calloc(1, sizeof *found);
        struct record_draft *draft = found ? calloc(1, sizeof *draft) : NULL;
        map->out_of_memory = !draft;
        if (!draft) {
            free(found);
            return NULL;
        }
        found->draft = draft;
        found->part = (uint32_t)map->next_part++;
        found->ends_part = true;
        list_append(&map->ranges, &found->link);
        map->range_count++;
    }
    /* Until it is split, a range known to be long keeps readers' work from going past it. */
    found->state = RANGE_RUNNING;
    found->expected_bytes = found->opened ? GIB : BLOCK_BYTES;
    return found;
}

void block_map_split(struct block_map *map, struct map_range *range, uint64_t row)
{
    struct map_range *rest = row < range->end_row ? calloc(1, sizeof *rest) : NULL;
    if (!rest)
        return;
    rest->part = range->part;
    rest->opened = true;
    rest->draft = range->draft;
    rest->ends_part = range->ends_part;
    rest->first_row = row;
    rest->end_row = range->end_row;
    range->ends_part = false;
    range->end_row = row;
    list_insert_after(&range->link, &rest->link);
    map->range_count++;
}

/* Moves the first range's findings to the known ones. */
static bool absorb(struct block_map *map, struct map_range *range)
{
    size_t first = block_map_count(map);
    if (!buffer_try_append(&map->blocks, range->blocks.data, range->blocks.size))
        return false;
    for (struct block *block; (block = block_map_block(map, first)); first++) {
        block->part = range->part;
        block->offset = map->known_bytes;
        map->known_bytes += block->bytes;
    }
    range->blocks.size = range->found_bytes = 0;
    return true;
}

static void commit(struct block_map *map)
{
    for (struct link *link = map->ranges.next; link != &map->ranges;) {
        struct map_range *first = range_at(link);
        link = link->next;
        bool absorbed = absorb(map, first);
        if (!absorbed && first->state == RANGE_DONE) {
            first->state = RANGE_FAILED;
            error_memory(&first->failure);
        }
        if (first->state != RANGE_DONE)
            return;
        drop_range(map, first);
    }
}

bool block_map_add(struct block_map *map, struct map_range *range, const struct block *blocks,
                   size_t count)
{
    if (!buffer_try_append(&range->blocks, blocks, count * sizeof *blocks))
        return false;
    for (size_t i = 0; i < count; i++) {
        range->found_bytes += blocks[i].bytes;
        range->expected_bytes -= MIN(blocks[i].bytes, range->expected_bytes);
    }
    commit(map);
    return true;
}

void block_map_yield(struct block_map *map, struct map_range *range, const struct error *failure)
{
    range->expected_bytes = 0;
    range->state = range->opened && range->first_row == range->end_row ? RANGE_DONE : RANGE_WAITING;
    if (failure && failure->status != ERR_CANCELLED) {
        range->state = RANGE_FAILED;
        range->failure = *failure;
    }
    commit(map);
}
