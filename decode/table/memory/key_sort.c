#include "table/memory/key_sort.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/parallel.h"

#define MOST_RADIX_BITS 11
#define MOST_INSERTED 24
#define LEAST_PARALLEL_ITEMS 32768
#define PREFETCH_ITEMS 16

/* Items whose keys agree before byte `depth`, where their words start. */
struct sort_run {
    size_t first;
    size_t count;
    size_t depth;
};

struct radix_sort {
    struct sort_item *items;
    struct sort_item *spare;
    struct row_range wanted;
    struct buffer runs; /* left for the threads */
};

static uint64_t word_at(const uint8_t *key, size_t depth)
{
    return sort_item_of(key + depth).word;
}

static bool is_less(struct sort_item a, struct sort_item b, size_t depth)
{
    while (a.word == b.word) {
        depth += sizeof a.word;
        a.word = word_at(a.key, depth);
        b.word = word_at(b.key, depth);
    }
    return a.word < b.word;
}

static void insertion_sort(struct sort_item *items, size_t count, size_t depth)
{
    for (size_t i = 1; i < count; i++) {
        struct sort_item item = items[i];
        size_t place = i;
        for (; place > 0 && is_less(item, items[place - 1], depth); place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Moves on to the first words that are not all the same, and returns the bits that vary. */
static uint64_t find_difference(struct sort_item *items, struct sort_run *run)
{
    for (;;) {
        uint64_t varying = 0;
        for (size_t i = 1; i < run->count; i++)
            varying |= items[i].word ^ items[0].word;
        if (varying)
            return varying;
        run->depth += sizeof items->word;
        for (size_t i = 0; i < run->count; i++) {
            __builtin_prefetch(items[MIN(i + PREFETCH_ITEMS, run->count - 1)].key + run->depth);
            items[i].word = word_at(items[i].key, run->depth);
        }
    }
}

/* Deals a run into buckets by its highest bits that vary, and adds those that need more work. */
static void deal(const struct radix_sort *sort, struct sort_run run, struct buffer *pending)
{
    struct sort_item *items = sort->items + run.first;
    struct sort_item *spare = sort->spare + run.first;
    unsigned top = 64 - (unsigned)__builtin_clzll(find_difference(items, &run));
    unsigned bits = MIN(63 - (unsigned)__builtin_clzll(run.count), MOST_RADIX_BITS);
    bits = MIN(bits, top);
    unsigned shift = top - bits;
    size_t mask = ((size_t)1 << bits) - 1;

    size_t ends[(1 << MOST_RADIX_BITS) + 1];
    memset(ends, 0, (mask + 2) * sizeof *ends);
    for (size_t i = 0; i < run.count; i++)
        ends[(items[i].word >> shift & mask) + 1]++;
    for (size_t bucket = 0; bucket < mask; bucket++)
        ends[bucket + 1] += ends[bucket];
    for (size_t i = 0; i < run.count; i++)
        spare[ends[items[i].word >> shift & mask]++] = items[i];
    memcpy(items, spare, run.count * sizeof *items);

    for (size_t bucket = 0, start = 0; bucket <= mask; start = ends[bucket++]) {
        struct sort_run part = {run.first + start, ends[bucket] - start, run.depth};
        if (part.first >= sort->wanted.end || part.first + part.count <= sort->wanted.first)
            continue;
        if (part.count > MOST_INSERTED)
            buffer_append(pending, &part, sizeof part);
        else
            insertion_sort(items + start, part.count, part.depth);
    }
}

/* Sorts a run, but for the parts of it with at most `least` items, which it leaves in the list. */
static enum status sort_down_to(struct radix_sort *sort, struct sort_run run, size_t least,
                                struct error *error)
{
    struct buffer pending = {0};
    buffer_append(&pending, &run, sizeof run);
    enum status status = buffer_check(&pending, error);
    while (status == OK && pending.size) {
        pending.size -= sizeof run;
        memcpy(&run, pending.data + pending.size, sizeof run);
        if (run.count > least)
            deal(sort, run, &pending);
        else
            buffer_append(&sort->runs, &run, sizeof run);
        status = buffer_check(&pending, error);
        if (status == OK && run.count >> MOST_RADIX_BITS)
            status = waiter_check(error);
    }
    buffer_release(&pending);
    return status;
}

static enum status finish_run(void *context, size_t index, unsigned thread, struct error *error)
{
    (void)thread;
    struct radix_sort *sort = context;
    return sort_down_to(sort, ((const struct sort_run *)sort->runs.data)[index], 0, error);
}

enum status key_sort(struct sort_item *items, size_t count, struct row_range wanted,
                     unsigned threads, struct error *error)
{
    if (count <= MOST_INSERTED) {
        insertion_sort(items, count, 0);
        return OK;
    }
    struct radix_sort sort = {items, malloc(count * sizeof *items), wanted, {0}};
    if (!sort.spare)
        return error_memory(error);
    size_t share = threads > 1 && count >= LEAST_PARALLEL_ITEMS ? count / threads / 2 : 0;
    enum status status = sort_down_to(&sort, (struct sort_run){.count = count}, share, error);
    if (status == OK)
        status = buffer_check(&sort.runs, error);
    if (status == OK)
        status = parallel_for(sort.runs.size / sizeof(struct sort_run), threads, finish_run, &sort,
                              error);
    buffer_release(&sort.runs);
    free(sort.spare);
    return status;
}
