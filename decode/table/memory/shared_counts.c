#include "table/memory/shared_counts.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "table/memory/group_counts.h"
#include "table/memory/packing.h"
#include "table/memory/sort_key.h"

#define PARTITIONS 64
#define MOST_OWN_BYTES (16 * MIB)
/* Enough to be worth bringing a partition's table into the CPU's cache for. */
#define MOST_PENDING_BYTES (128 * KIB)
#define LEAST_PARALLEL_BYTES (256 * KIB)
#define DRAINED_KEYS 256

struct count_partition {
    PARALLEL_STATE struct once turn;
    struct group_counts groups;
    size_t claimed;
    size_t first_row;
};

struct counting_thread {
    PARALLEL_STATE struct group_counts own;
    size_t claimed; /* for that, or for what is pending */
    bool is_dealing;
    /* Keys, each packed as bytes. A null and a count come before one that stands for many rows. */
    struct buffer pending[PARTITIONS];
};

struct shared_counts {
    struct count_partition partitions[PARTITIONS];
    struct memory_limit *limit;
    size_t own_bytes;
    size_t pending_bytes;
    struct packed_rows *rows;
    unsigned thread_count;
    struct counting_thread threads[];
};

struct drain {
    struct shared_counts *counts;
    struct count_partition *partition;
    struct buffer *pending;
};

struct shared_counts *shared_counts_new(unsigned threads, struct memory_limit *limit)
{
    struct shared_counts *counts =
        parallel_states(1, sizeof *counts + threads * sizeof *counts->threads);
    if (!counts)
        return NULL;
    counts->limit = limit;
    counts->pending_bytes = MIN(limit->most / 8 / PARTITIONS / threads, MOST_PENDING_BYTES);
    counts->own_bytes = MIN(limit->most / 8 / threads, MOST_OWN_BYTES);
    counts->thread_count = threads;
    return counts;
}

void shared_counts_free(struct shared_counts *counts)
{
    if (!counts)
        return;
    for (size_t i = 0; i < PARTITIONS; i++)
        group_counts_release(&counts->partitions[i].groups);
    for (unsigned thread = 0; thread < counts->thread_count; thread++) {
        group_counts_release(&counts->threads[thread].own);
        for (size_t i = 0; i < PARTITIONS; i++)
            buffer_release(&counts->threads[thread].pending[i]);
    }
    free(counts);
}

static enum status claim_growth(struct shared_counts *counts, size_t bytes, size_t *claimed,
                                struct error *error)
{
    size_t growth = bytes - *claimed;
    TRY(memory_check(counts->limit, 1, growth, error));
    *claimed = bytes;
    return memory_take(counts->limit, growth, error);
}

static enum status drain_pending(void *context, struct error *error)
{
    const struct drain *drain = context;
    struct count_partition *partition = drain->partition;
    struct span pending = buffer_span(drain->pending);
    const struct buffer before = partition->groups.groups;
    for (const uint8_t *at = pending.data; (size_t)(at - pending.data) < pending.size;) {
        struct span keys[DRAINED_KEYS];
        uint64_t weights[DRAINED_KEYS];
        size_t count = 0;
        for (; count < DRAINED_KEYS && at < pending.data + pending.size; count++) {
            weights[count] = 1;
            keys[count] = packing_take(&at);
            if (!keys[count].data) {
                weights[count] = load_u64(at, 0);
                at += sizeof *weights;
                keys[count] = packing_take(&at);
            }
        }
        TRY(group_counts_add_keys(&partition->groups, keys, weights, count, error));
    }
    drain->pending->size = 0;
    /* All partitions outgrow their buffers at about the same time, and leave holes behind. */
    if (partition->groups.groups.capacity != before.capacity)
        TRY(memory_renew(drain->counts->limit, before.size, error));
    return claim_growth(drain->counts, group_counts_bytes(&partition->groups), &partition->claimed,
                        error);
}

/* By other bits of the hash than those that choose a slot. False if memory is short. */
static ALWAYS_INLINE bool deal_key(struct counting_thread *thread, struct span key, uint64_t count)
{
    struct buffer *pending =
        &thread->pending[(uint32_t)value_group_hash(key) / (UINT32_MAX / PARTITIONS + 1)];
    size_t most = key.size + ROW_CODE_FRAME_BYTES + 1 + sizeof count;
    if (UNLIKELY(most > pending->capacity - pending->size) && !buffer_reserve(pending, most))
        return false;
    uint8_t *end = pending->data + pending->size;
    if (count > 1)
        end = mempcpy(packing_put_header(0, end), &count, sizeof count);
    pending->size = (size_t)(packing_put(key, end) - pending->data);
    return true;
}

static enum status deal_own_groups(void *context, size_t index, unsigned thread,
                                   struct error *error)
{
    (void)thread;
    struct shared_counts *counts = context;
    struct counting_thread *own = &counts->threads[index];
    group_counts_finish(&own->own);
    for (const struct value_group *group = NULL; (group = group_counts_next(&own->own, group));) {
        if (!deal_key(own, (struct span){group->key, group->key_size}, group->count))
            return error_memory(error);
    }
    group_counts_release(&own->own);
    memory_give_back(counts->limit, own->claimed);
    own->claimed = 0;
    own->is_dealing = true;
    return OK;
}

enum status shared_counts_add(struct shared_counts *counts, unsigned thread,
                              const struct vector *vectors, const struct field *wanted, size_t rows,
                              const struct scalar_options *options, struct arena *arena,
                              struct error *error)
{
    struct counting_thread *own = &counts->threads[thread];
    if (!own->is_dealing) {
        TRY(group_counts_add(&own->own, vectors, wanted, rows, options, arena, error));
        TRY(claim_growth(counts, group_counts_bytes(&own->own), &own->claimed, error));
        return own->claimed < counts->own_bytes ? OK
                                                : deal_own_groups(counts, thread, thread, error);
    }
    TRY(claim_growth(counts, PARTITIONS * counts->pending_bytes, &own->claimed, error));

    struct span *keys = NULL;
    TRY(row_encode(&(struct row_encoder){&packing_canonical, options, arena, error}, vectors,
                   wanted, rows, &keys));
    for (size_t first = 0, end = 1; first < rows; first = end++) {
        /* Tables are often in the order of what is counted. */
        while (end < rows && sort_key_compare(keys[first], keys[end]) == 0)
            end++;
        if (!deal_key(own, keys[first], end - first))
            return error_memory(error);
    }
    for (size_t i = 0; i < PARTITIONS; i++) {
        /* Threads start at different partitions, so that they seldom wait for each other. */
        size_t index = (i + thread * PARTITIONS / counts->thread_count) % PARTITIONS;
        struct drain drain = {counts, &counts->partitions[index], &own->pending[index]};
        if (drain.pending->size >= counts->pending_bytes)
            TRY(once_take_turn(&drain.partition->turn, drain_pending, &drain, error));
    }
    return OK;
}

static enum status complete_partition(void *context, size_t index, unsigned thread,
                                      struct error *error)
{
    (void)thread;
    struct shared_counts *counts = context;
    for (unsigned i = 0; i < counts->thread_count; i++) {
        struct drain drain = {counts, &counts->partitions[index],
                              &counts->threads[i].pending[index]};
        TRY(drain_pending(&drain, error));
        buffer_release(drain.pending);
    }
    struct count_partition *partition = &counts->partitions[index];
    group_counts_finish(&partition->groups);
    memory_give_back(counts->limit, partition->claimed - group_counts_bytes(&partition->groups));
    return OK;
}

/* A count takes its own few bytes here, where it had eight to grow in. */
static enum status move_partition(void *context, size_t index, unsigned thread, struct error *error)
{
    struct shared_counts *counts = context;
    struct count_partition *partition = &counts->partitions[index];
    const struct group_counts *groups = &partition->groups;
    size_t bytes = 0;
    for (const struct value_group *group = NULL; (group = group_counts_next(groups, group));)
        bytes += 1 + packing_word_size(group->count) + group->key_size;
    uint8_t *end = arena_alloc(&counts->rows->arenas[thread], bytes + SLACK, 1);
    if (!end)
        return error_memory(error);
    const uint8_t **row = counts->rows->rows + partition->first_row;
    for (const struct value_group *group = NULL; (group = group_counts_next(groups, group));) {
        *row++ = end;
        end = row_copy(packing_put_word(group->count, end),
                       (struct span){group->key, group->key_size});
    }
    group_counts_release(&partition->groups);
    return OK;
}

enum status shared_counts_finish(struct shared_counts *counts, struct packed_rows *rows,
                                 struct error *error)
{
    /* A few groups are done with before a thread would have started. */
    unsigned threads = counts->limit->used < LEAST_PARALLEL_BYTES ? 1 : counts->thread_count;
    TRY(parallel_for(counts->thread_count, threads, deal_own_groups, counts, error));
    TRY(parallel_for(PARTITIONS, threads, complete_partition, counts, error));
    for (size_t i = 0; i < PARTITIONS; i++) {
        counts->partitions[i].first_row = rows->range.end;
        rows->range.end += counts->partitions[i].groups.count;
    }
    TRY(memory_claim(counts->limit, rows->range.end, sizeof *rows->rows, error));
    rows->rows = ARENA_ARRAY(rows->arenas, const uint8_t *, rows->range.end);
    if (!rows->rows)
        return error_memory(error);
    counts->rows = rows;
    return parallel_for(PARTITIONS, threads, move_partition, counts, error);
}
