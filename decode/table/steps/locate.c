#include "table/steps/locate.h"

#include <stdlib.h>

#include "table/scan.h"

/* Rows are counted and remembered in segments that begin at multiples of this. */
#define SEGMENT_ROWS ((uint64_t)1 << 16)

struct row_counter {
    struct part *part;
    struct scan *scan;
};

static enum status count_batch(void *context, struct scan *scan, const struct batch *batch,
                               struct error *error)
{
    (void)scan;
    (void)error;
    struct row_search *search = context;
    uint64_t missing = search->wanted - search->counted;
    if (batch->rows >= missing)
        search->position =
            batch->first_row + (batch->kept ? batch->kept[missing - 1] : missing - 1);
    search->counted += MIN(batch->rows, missing);
    return OK;
}

static const struct cache_type cached_count = {.destroy = free};

static struct cache_key segment_key(const struct part *part, struct row_range segment)
{
    struct cache_key key = {&cached_count, part_id(part), segment.first, segment.end};
    digest_add_digest(&key.owner, part->filters_id);
    return key;
}

static bool recall_count(const struct part *part, struct row_range segment, uint64_t *count)
{
    struct cache_entry *entry = cache_find(part_cache(part), segment_key(part, segment));
    if (!entry)
        return false;
    *count = *(const uint64_t *)cache_data(entry);
    cache_release(&entry, CACHE_KEEP);
    return true;
}

static void remember_count(const struct part *part, struct row_range segment, uint64_t count)
{
    uint64_t *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = count;
    cache_put(part_cache(part), segment_key(part, segment),
              (struct cache_value){copy, sizeof *copy});
}

/* A fresh forward search within one segment. */
static enum status search_segment(struct row_counter *counter, struct row_range segment,
                                  struct row_search *search, struct error *error)
{
    uint64_t count = 0;
    if (recall_count(counter->part, segment, &count) && count < search->wanted) {
        search->counted = count;
        return OK;
    }
    if (!counter->scan)
        TRY(scan_new(counter->part, &counter->scan, error));
    for (uint64_t row = segment.first; row < segment.end && search->counted < search->wanted;)
        TRY(scan_step(counter->scan, &row, segment.end, count_batch, search, error));
    if (search->counted < search->wanted)
        remember_count(counter->part, segment, search->counted);
    return OK;
}

/* Scans only go forward, so this counts the segment before it looks for the row. */
static enum status search_segment_backward(struct row_counter *counter, struct row_range segment,
                                           struct row_search *search, struct error *error)
{
    struct row_search all = {.wanted = UINT64_MAX};
    TRY(search_segment(counter, segment, &all, error));
    search->counted = MIN(all.counted, search->wanted);
    if (all.counted < search->wanted)
        return OK;
    struct row_search forward = {.wanted = all.counted - search->wanted + 1};
    TRY(search_segment(counter, segment, &forward, error));
    search->position = forward.position;
    return OK;
}

static struct row_range take_segment(struct row_range *rest, bool backward)
{
    struct row_range taken = *rest;
    if (backward)
        rest->end = taken.first = MAX(rest->first, (rest->end - 1) / SEGMENT_ROWS * SEGMENT_ROWS);
    else
        rest->first = taken.end = MIN(rest->end, (rest->first / SEGMENT_ROWS + 1) * SEGMENT_ROWS);
    return taken;
}

static enum status search_filtered(struct row_counter *counter, struct row_search *search,
                                   struct error *error)
{
    struct row_range rest = {counter->part->first_row, counter->part->end_row};
    while (rest.first < rest.end && search->counted < search->wanted) {
        struct row_range segment = take_segment(&rest, search->backward);
        struct row_search within = {.wanted = search->wanted - search->counted};
        if (search->backward)
            TRY(search_segment_backward(counter, segment, &within, error));
        else
            TRY(search_segment(counter, segment, &within, error));
        search->counted += within.counted;
        search->position = within.position;
    }
    return OK;
}

enum status part_locate_row(struct part *part, struct row_search *search, struct error *error)
{
    if (!part->filters) {
        search->counted = MIN(search->wanted, part->end_row - part->first_row);
        search->position = search->backward ? part->end_row - search->counted
                                            : part->first_row + search->counted - 1;
        return OK;
    }
    struct row_counter counter = {.part = part};
    search->counted = 0;
    enum status status = search_filtered(&counter, search, error);
    scan_free(counter.scan);
    return status;
}
