/* The filter that keeps rows by their positions. */
#include "base/search.h"
#include "table/splits.h"

/* Chosen rows this close are read in one batch, which costs less than starting another. */
#define LONGEST_GAP 128
#define LONGEST_RUN 65536

struct choice_filter {
    struct filter filter;
    const uint64_t *positions;
    size_t count;
    uint64_t base;
    struct row_range run; /* the last that narrow() found */
    struct cache_entry *pin;
};

static struct choice_filter *choice_of(struct filter *filter)
{
    return CONTAINER_OF(filter, struct choice_filter, filter);
}

static struct row_range find_run(const struct choice_filter *choice, uint64_t from)
{
    const uint64_t *positions = choice->positions;
    size_t first = count_below(positions, choice->count, choice->base + from);
    if (first == choice->count)
        return (struct row_range){UINT64_MAX, UINT64_MAX};
    size_t last = first;
    while (last + 1 < MIN(choice->count, first + LONGEST_RUN) &&
           positions[last + 1] - positions[last] <= LONGEST_GAP)
        last++;
    return (struct row_range){positions[first] - choice->base, positions[last] + 1 - choice->base};
}

static enum status narrow(struct filter *filter, struct scan *scan, uint64_t *first, uint64_t *end,
                          struct error *error)
{
    (void)scan;
    (void)error;
    struct choice_filter *choice = choice_of(filter);
    if (*first < choice->run.first || *first >= choice->run.end)
        choice->run = find_run(choice, *first);
    *end = MIN(*end, choice->run.end);
    *first = MIN(MAX(*first, choice->run.first), *end);
    return OK;
}

static enum status apply(struct filter *filter, struct scan *scan, uint64_t first, size_t count,
                         uint8_t *keep, struct error *error)
{
    (void)scan;
    (void)error;
    const struct choice_filter *choice = choice_of(filter);
    uint64_t start = choice->base + first;
    size_t next = count_below(choice->positions, choice->count, start);
    for (size_t row = 0; row < count; row++) {
        bool chosen = next < choice->count && choice->positions[next] == start + row;
        keep[row] &= chosen;
        next += chosen;
    }
    return OK;
}

static void release(struct filter *filter)
{
    cache_release(&choice_of(filter)->pin, CACHE_KEEP);
}

enum status row_choice_open_part(const struct row_choice *choice, struct table *table, size_t index,
                                 struct cache_entry *entry, struct part *part, struct error *error)
{
    const uint64_t *bases = choice->splits->bases;
    size_t first = count_below(choice->positions, choice->count, bases[index]);
    size_t end = count_below(choice->positions, choice->count, bases[index + 1]);
    *part = (struct part){0};
    if (first == end)
        return OK;
    TRY(table_open_part(table, index, part, error));
    struct choice_filter *filter = ARENA_ARRAY(&part->arena, struct choice_filter, 1);
    if (!filter)
        return arena_error(&part->arena, error);
    *filter = (struct choice_filter){
        .filter = {.narrow = narrow, .apply = apply, .release = release},
        .positions = choice->positions + first,
        .count = end - first,
        .base = bases[index],
        .pin = entry ? cache_retain(entry) : NULL,
    };
    part_add_filter(part, &filter->filter, choice->id);
    return OK;
}
