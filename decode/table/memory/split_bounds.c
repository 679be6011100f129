#include "table/memory/split_bounds.h"

#include <stdlib.h>

#include "parquet/statistics.h"
#include "table/memory/conform.h"

/* Ranks are inverted for a descending order, so that the least is always the best. */
struct split_bound {
    rank_t best;
    bool is_sure; /* no value is better */
};

#define BEST_RANK ((rank_t)((unsigned __int128)1 << 127))

static struct split_bound bound_of_group(const struct footer *footer, const struct row_group *group,
                                         const struct field *key, bool descending)
{
    const struct leaf *leaf = &footer->leaves[key->stored.leaf];
    const struct chunk *chunk = &group->chunks[key->stored.leaf];
    struct statistics statistics = STATISTICS_NONE;
    if (statistics_read(leaf, chunk, &statistics))
        statistics_keep_reliable(footer, leaf, chunk, &statistics);
    struct span best = descending ? statistics.max : statistics.min;
    if (!best.data || best.size != type_width(&key->type) || leaf->type.kind != key->type.kind)
        return (struct split_bound){BEST_RANK, false};

    rank_t rank = rank_of_span(&key->type, best);
    bool may_hide_nan = descending && key->type.kind == TYPE_FLOAT && statistics.nan_count != 0;
    return (struct split_bound){descending ? ~rank : rank, !may_hide_nan};
}

static struct split_bound bound_of_split(const struct row_order *order, const struct part *part,
                                         struct row_range rows)
{
    const struct field *key = &part->root.children[0];
    if (key->origin != ORIGIN_FILE || key->shape != SHAPE_LEAF ||
        !conform_keeps_values(&key->type, &order->keys->children[0].type))
        return (struct split_bound){BEST_RANK, false};
    const struct footer *footer = &part->file->footer;
    struct split_bound all = {~BEST_RANK, true};
    while (rows.first < rows.end) {
        const struct row_group *group = part_row_group(part, rows.first);
        struct split_bound one = bound_of_group(footer, group, key, order->descending[0]);
        all = (struct split_bound){MIN(all.best, one.best), all.is_sure && one.is_sure};
        rows.first = group->first_row + group->rows;
    }
    return all;
}

static int compare_promise(const void *left, const void *right, void *context)
{
    const struct split_bound *by_split = context;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    if (by_split[a].best != by_split[b].best)
        return by_split[a].best < by_split[b].best ? -1 : 1;
    return (a > b) - (a < b);
}

enum status split_bounds_init(struct split_bounds *bounds, const struct row_order *order,
                              struct error *error)
{
    const struct splits *splits = order->splits;
    const struct field *key = &order->keys->children[0];
    if (key->shape != SHAPE_LEAF || !rank_exists(&key->type) || !table_may_skip())
        return OK;
    *bounds = (struct split_bounds){calloc(splits->count, sizeof *bounds->order),
                                    calloc(splits->count, sizeof *bounds->by_split), &key->type};
    enum status status = bounds->order && bounds->by_split ? OK : error_memory(error);
    for (size_t i = 0; status == OK && i < splits->count;) {
        size_t index = splits->items[i].part;
        struct part part;
        status = table_open_part(order->table, index, &part, error);
        for (; status == OK && i < splits->count && splits->items[i].part == index; i++) {
            bounds->order[i] = i;
            bounds->by_split[i] = bound_of_split(order, &part, splits->items[i].range);
            status = waiter_check(error);
        }
        part_release(&part);
    }
    if (status == OK)
        qsort_r(bounds->order, splits->count, sizeof *bounds->order, compare_promise,
                bounds->by_split);
    return status;
}

void split_bounds_release(struct split_bounds *bounds)
{
    free(bounds->order);
    free(bounds->by_split);
    *bounds = (struct split_bounds){0};
}

bool split_bounds_allow(const struct split_bounds *bounds, size_t split, struct sort_bound bound)
{
    rank_t rank = sort_bound_rank(bound, bounds->type);
    const struct split_bound *own = &bounds->by_split[split];
    return !own->is_sure || own->best <= (bound.descending ? ~rank : rank);
}
