#include "table/memory/row_order.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "table/memory/conform.h"
#include "table/memory/key_sort.h"
#include "table/memory/packing.h"
#include "table/memory/sort_key.h"
#include "table/memory/split_bounds.h"

/* A row's key has its size before it, and ends in its position, which keeps ties in order. */
#define SIZE_BYTES sizeof(uint32_t)
/* With the room that key_sort() takes. */
#define ITEM_BYTES (2 * sizeof(struct sort_item))
#define PREFETCH_KEYS 16

/* The first rows in the order among those that one thread has met. */
struct first_keys {
    PARALLEL_STATE struct buffer items; /* of struct sort_item */
    struct arena keys;
    size_t claimed;
    const uint8_t *last; /* a key that enough others come before; or NULL */
};

struct key_selection {
    const struct row_order *order;
    bool reversed; /* the range is nearer to the end, so all keys are inverted */
    uint64_t wanted;
    size_t position_bytes;
    struct first_keys *by_thread;
    struct split_bounds bounds;
};

static size_t key_size(const uint8_t *key)
{
    return load_u32(key - SIZE_BYTES, 0);
}

static size_t count_keys(const struct first_keys *firsts)
{
    return firsts->items.size / sizeof(struct sort_item);
}

static void first_keys_release(struct first_keys *firsts)
{
    buffer_release(&firsts->items);
    arena_release(&firsts->keys);
}

/* Makes room for `count` more keys of `bytes` in all, which add_key() then takes. */
static enum status reserve_keys(struct key_selection *job, struct first_keys *firsts, size_t count,
                                size_t bytes, uint8_t **room, struct error *error)
{
    bytes += count * SIZE_BYTES;
    TRY(memory_claim(job->order->limit, 1, bytes + count * ITEM_BYTES, error));
    firsts->claimed += bytes + count * ITEM_BYTES;
    *room = arena_alloc(&firsts->keys, bytes + SLACK, 1);
    if (!*room || !buffer_reserve(&firsts->items, count * sizeof(struct sort_item)))
        return error_memory(error);
    return OK;
}

static uint8_t *add_key(struct first_keys *firsts, struct span key, uint8_t *room)
{
    memcpy(room, &(uint32_t){(uint32_t)key.size}, SIZE_BYTES);
    struct sort_item item = {sort_item_of(key.data).word, room + SIZE_BYTES};
    memcpy(firsts->items.data + firsts->items.size, &item, sizeof item);
    firsts->items.size += sizeof item;
    return row_copy(room + SIZE_BYTES, key);
}

static enum status drop_later_keys(struct key_selection *job, struct first_keys *firsts,
                                   struct error *error)
{
    struct sort_item *items = (struct sort_item *)firsts->items.data;
    size_t count = job->wanted;
    TRY(key_sort(items, count_keys(firsts), (struct row_range){count - 1, count}, 1, error));
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += key_size(items[i].key);

    struct first_keys all = *firsts;
    *firsts = (struct first_keys){0};
    memory_give_back(job->order->limit, all.claimed);
    uint8_t *room = NULL;
    enum status status = reserve_keys(job, firsts, count, bytes, &room, error);
    for (size_t i = 0; status == OK && i < count; i++) {
        firsts->last = room + SIZE_BYTES;
        room = add_key(firsts, (struct span){items[i].key, key_size(items[i].key)}, room);
    }
    first_keys_release(&all);
    return status;
}

/* False if the thread has no bound yet, or one that only a whole key can be tested against. */
static bool find_bound(const struct key_selection *job, const struct first_keys *firsts,
                       struct sort_bound *bound)
{
    uint8_t null = job->reversed ? (uint8_t)~sort_key_code.null : sort_key_code.null;
    if (!firsts->last || firsts->last[0] == null ||
        job->order->keys->children[0].shape != SHAPE_LEAF)
        return false;
    *bound = (struct sort_bound){firsts->last, key_size(firsts->last),
                                 .descending = job->order->descending[0] != job->reversed};
    return true;
}

/* Lists the batch's rows whose first key may let them in. Sets `*rows` to NULL for all. */
static enum status screen(const struct key_selection *job, const struct split_batch *at,
                          const uint32_t **rows, size_t *count, struct error *error)
{
    struct sort_bound bound;
    if (!find_bound(job, &job->by_thread[at->thread], &bound))
        return OK;
    struct arena *arena = scan_arena(at->scan);
    struct vector vector;
    TRY(scan_read(at->scan, &at->columns[0], &vector, error));
    TRY(vector_trim(&vector, arena, error));
    TRY(conform_leaf(&vector, &job->order->keys->children[0], job->order->options, arena, error));
    uint8_t *within = arena_alloc(arena, vector.entries + 1, 1);
    uint32_t *passing = ARENA_ARRAY(arena, uint32_t, vector.rows + 1);
    if (!within || !passing)
        return arena_error(arena, error);
    TRY(sort_key_screen(&vector, bound, arena, within, error));
    within[vector.entries] = job->reversed;

    *rows = passing;
    *count = 0;
    size_t row_count = memchr(within, 1, vector.entries + 1) ? vector.rows : 0;
    for (size_t row = 0; row < row_count; row++) {
        if (within[vector_entry(&vector, row)])
            passing[(*count)++] = (uint32_t)row;
    }
    return OK;
}

static enum status encode_positions(const struct split_batch *at, size_t width,
                                    const uint32_t *rows, size_t count, struct coded_column *out,
                                    struct error *error)
{
    struct arena *arena = scan_arena(at->scan);
    uint64_t *positions = ARENA_ARRAY(arena, uint64_t, count);
    *out = (struct coded_column){.codes = ARENA_ARRAY(arena, struct span, count), .entries = count};
    if (!positions || !out->codes)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        positions[i] =
            __builtin_bswap64(split_batch_position(at, rows ? rows[i] : i) << (64 - 8 * width));
        out->codes[i] = (struct span){(const uint8_t *)&positions[i], width};
    }
    return OK;
}

/* The codes of a column lie one after another, and the encoder's arena is ours to write. */
static void invert_codes(const struct span *codes, size_t count)
{
    if (count)
        sort_key_invert((uint8_t *)codes[0].data,
                        (size_t)(codes[count - 1].data - codes[0].data) + codes[count - 1].size);
}

static enum status make_keys(const struct key_selection *job, const struct split_batch *at,
                             const uint32_t *rows, size_t count, struct span **keys,
                             struct error *error)
{
    const struct row_order *order = job->order;
    struct arena *arena = scan_arena(at->scan);
    const struct row_encoder encoder = {&sort_key_code, order->options, arena, error};
    size_t key_count = order->keys->child_count;
    struct coded_column *columns = ARENA_ARRAY(arena, struct coded_column, key_count + 1);
    if (!columns)
        return arena_error(arena, error);
    for (size_t i = 0; i < key_count; i++) {
        struct vector vector;
        TRY(scan_read(at->scan, &at->columns[i], &vector, error));
        if (rows)
            TRY(vector_take(&vector, rows, count, arena, &vector, error));
        TRY(row_encode_column(&encoder, vector, &order->keys->children[i], &columns[i]));
        if (order->descending[i])
            invert_codes(columns[i].codes, columns[i].entries);
    }
    TRY(encode_positions(at, job->position_bytes, rows, count, &columns[key_count], error));
    TRY(row_concatenate(&encoder, columns, key_count + 1, count, keys));
    if (job->reversed)
        invert_codes(*keys, count);
    return OK;
}

static enum status add_batch(void *context, const struct split_batch *at, struct error *error)
{
    struct key_selection *job = context;
    struct first_keys *firsts = &job->by_thread[at->thread];
    const uint32_t *rows = NULL;
    size_t count = at->batch->rows;
    TRY(screen(job, at, &rows, &count, error));
    if (!count)
        return OK;
    struct span *keys = NULL;
    TRY(make_keys(job, at, rows, count, &keys, error));

    size_t kept = 0;
    size_t bytes = 0;
    const struct span last = {firsts->last, firsts->last ? key_size(firsts->last) : 0};
    for (size_t i = 0; i < count; i++) {
        if (!last.data || sort_key_compare(keys[i], last) < 0) {
            bytes += keys[i].size;
            keys[kept++] = keys[i];
        }
    }
    if (!kept)
        return OK;
    uint8_t *room = NULL;
    TRY(reserve_keys(job, firsts, kept, bytes, &room, error));
    for (size_t i = 0; i < kept; i++)
        room = add_key(firsts, keys[i], room);
    return count_keys(firsts) / 2 >= job->wanted ? drop_later_keys(job, firsts, error) : OK;
}

static bool may_hold_first_keys(void *context, size_t split, unsigned thread)
{
    const struct key_selection *job = context;
    struct sort_bound bound;
    return !find_bound(job, &job->by_thread[thread], &bound) ||
           split_bounds_allow(&job->bounds, split, bound);
}

static enum status sort_first_keys(struct key_selection *job, struct row_range range,
                                   unsigned threads, uint64_t *positions, struct error *error)
{
    struct buffer *all = &job->by_thread[0].items;
    for (unsigned i = 1; i < threads; i++) {
        buffer_append_span(all, buffer_span(&job->by_thread[i].items));
        buffer_release(&job->by_thread[i].items);
    }
    TRY(buffer_check(all, error));
    TRY(memory_renew(job->order->limit, all->size, error));
    struct sort_item *items = (struct sort_item *)all->data;
    size_t count = range.end - range.first;
    struct row_range places = {job->wanted - count, job->wanted};
    if (count_keys(job->by_thread) < job->wanted)
        return FAIL(error, ERR_CHANGED, "the table has lost rows");
    TRY(key_sort(items, count_keys(job->by_thread), places, table_threads(job->order->table),
                 error));
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(items[MIN(places.first + i + PREFETCH_KEYS, places.end - 1)].key);
        const uint8_t *key = items[places.first + i].key;
        uint64_t position =
            __builtin_bswap64(load_u64(key + key_size(key) - job->position_bytes, 0));
        positions[job->reversed ? count - 1 - i : i] =
            (job->reversed ? ~position : position) >> (64 - 8 * job->position_bytes);
    }
    return OK;
}

static enum status select_rows(struct key_selection *job, struct row_range range, unsigned threads,
                               uint64_t *positions, struct error *error)
{
    const struct row_order *order = job->order;
    size_t used = order->limit->used;
    job->by_thread = parallel_states(threads, sizeof *job->by_thread);
    if (!job->by_thread)
        return error_memory(error);
    const struct split_scan scan = {.table = order->table,
                                    .splits = order->splits,
                                    .column_count = order->keys->child_count,
                                    .threads = threads,
                                    .context = job,
                                    .handle = add_batch,
                                    .order = job->bounds.order,
                                    .wants = job->bounds.order ? may_hold_first_keys : NULL};
    enum status status = splits_scan(&scan, error);
    if (status == OK)
        status = sort_first_keys(job, range, threads, positions, error);
    for (unsigned i = 0; i < threads; i++)
        first_keys_release(&job->by_thread[i]);
    free(job->by_thread);
    memory_give_back(order->limit, order->limit->used - used);
    return status;
}

static enum status find_positions(struct key_selection *job, struct row_range range,
                                  uint64_t **positions, struct error *error)
{
    const struct row_order *order = job->order;
    /* If it has to wait or fail, it had better do so before its threads hold any pages. */
    size_t least_bytes = ITEM_BYTES + SIZE_BYTES + job->position_bytes;
    TRY(memory_claim(order->limit, job->wanted, least_bytes, error));
    memory_give_back(order->limit, job->wanted * least_bytes);
    *positions = malloc((range.end - range.first) * sizeof **positions);
    if (!*positions)
        return error_memory(error);
    bool drops_rows = job->wanted <= order->splits->rows / 2;
    if (drops_rows && !job->reversed)
        TRY(split_bounds_init(&job->bounds, order, error));

    unsigned threads = table_threads(order->table);
    enum status status = select_rows(job, range, threads, *positions, error);
    /* Each thread has keys of its own, so what does not fit may still do so on one. */
    if (order->limit->exceeded && drops_rows && threads > 1)
        status = select_rows(job, range, 1, *positions, error);
    return status;
}

enum status row_order_find(const struct row_order *order, struct row_range range,
                           uint64_t **positions, struct error *error)
{
    uint64_t from_end = order->splits->rows - range.first;
    struct key_selection job = {
        .order = order,
        .reversed = from_end < range.end,
        .wanted = MIN(from_end, range.end),
        .position_bytes = packing_word_size(order->splits->bases[order->table->part_count])};
    uint64_t *found = NULL;
    enum status status = find_positions(&job, range, &found, error);
    split_bounds_release(&job.bounds);
    if (status == OK)
        *positions = found;
    else
        free(found);
    return status;
}
