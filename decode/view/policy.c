#include "view/policy.h"

#include "view/block.h"

/* A task that only measures keeps no text, so it can be longer. */
#define MOST_TASK_BYTES (16 * MIB)
/* In row groups this small, most of the time goes to opening pages, whatever is done with them. */
#define SMALL_GROUP_ROWS 2048

uint64_t policy_window(const struct budget *budget, size_t readers,
                       const struct view_history *history)
{
    /* Two tasks each, since a task may have to wait for a page that another is decoding. */
    uint64_t task_bytes = MAX(2 * TASK_BYTES, history->block_bytes);
    uint64_t share = budget_share(budget, SHARE_READ_AHEAD) / MAX(readers, 1);
    /* Half is for tasks that start within the window and end beyond it, and for wrong guesses. */
    return MIN(((uint64_t)budget->threads + 1) * task_bytes, share / 2);
}

/*
 * Work ahead grows with the streak, so that `head` and random reads set off next to none. The
 * kernel's read-ahead requests overtake one another, so a sequence need not be exact.
 */
bool policy_follow(struct read_pattern *pattern, uint64_t offset, uint64_t end, uint64_t window)
{
    uint64_t slop = MIN(pattern->streak, TASK_BYTES);
    bool in_sequence = offset <= pattern->end + slop && offset + slop >= pattern->end;
    if (!in_sequence)
        *pattern = (struct read_pattern){0};
    pattern->start = offset;
    pattern->end = MAX(pattern->end, end);
    pattern->horizon = MAX(pattern->horizon, pattern->end + MIN(pattern->streak * 2, window));
    pattern->streak += end - offset;
    return in_sequence;
}

void policy_learn(struct view_history *history, const struct render_totals *totals, uint64_t rows,
                  uint64_t group_rows)
{
    history->bytes_per_row = ((double)totals->bytes + 1) / (double)rows;
    history->block_bytes = MAX(history->block_bytes, totals->bytes);
    history->costly_to_measure = totals->costly_bytes > totals->bytes / 2 ||
                                 totals->rows < totals->scanned_rows / 2 ||
                                 group_rows < SMALL_GROUP_ROWS;
}

double policy_row_bytes(const struct view_history *history, struct row_estimate estimate)
{
    return history->bytes_per_row > 0 ? history->bytes_per_row : (double)estimate.text_bytes;
}

/*
 * Sizing leaves the start of a table in the cache, as pages or as text, and passes over the rest
 * without pushing that out. Tasks start small, for `head`, and grow with their distance from it.
 */
struct map_plan policy_plan(const struct budget *budget, const struct view_history *history,
                            struct map_purpose purpose)
{
    bool retain =
        purpose.read_will_follow && history->retained < budget_share(budget, SHARE_RETAINED);
    struct map_plan plan = {.render = !purpose.offset || purpose.for_reader ||
                                      (retain && history->costly_to_measure),
                            .for_reader = purpose.for_reader,
                            .bytes = MIN(MAX(purpose.offset * 2, BLOCK_BYTES),
                                         purpose.for_reader ? TASK_BYTES : MOST_TASK_BYTES)};
    if (retain && !plan.render)
        plan.advice |= ADVICE_WILL_NEED;
    if (history->bytes_per_row == 0)
        plan.advice |= ADVICE_RANDOM;
    return plan;
}

uint64_t policy_task_rows(const struct view_history *history, const struct map_plan *plan,
                          struct row_estimate estimate, uint64_t even_share)
{
    /* A filter may drop nearly every row, so the rows' own size bounds a task too. */
    double unfiltered = (double)estimate.text_bytes;
    double row_bytes = policy_row_bytes(history, estimate);
    double most = MIN(2 * (double)history->rows_claimed + BLOCK_BYTES / unfiltered,
                      MOST_TASK_BYTES / unfiltered);
    uint64_t rows = (uint64_t)MIN((double)plan->bytes / row_bytes, most);
    /* Tasks shrink again towards the end, so that the workers finish together. */
    rows = MIN(rows, MAX(even_share / 2, (uint64_t)(TASK_BYTES / unfiltered)));
    return (rows / estimate.batch_rows + (rows < estimate.batch_rows)) * estimate.batch_rows;
}

/* Threads in different row groups share no pages, so a group's end nearby is the place to stop. */
uint64_t policy_task_end(struct row_range range, uint64_t rows, struct row_range group)
{
    uint64_t least = range.first + rows - rows / 2, most = range.first + rows + rows / 2;
    if (range.end <= most)
        return range.end;
    if (group.end <= most)
        return group.end;
    return group.first >= least ? group.first : range.first + rows;
}

void policy_note_taken(struct read_memory *most, struct read_memory taken)
{
    most->own = MAX(most->own, taken.own);
    most->passing = MAX(most->passing, taken.passing);
    most->pinned = MAX(most->pinned, taken.pinned);
    most->pool_bytes = MAX(most->pool_bytes, taken.pool_bytes);
}

/* The footer does not tell the size of a page, so a first task is taken to pin its whole pool. */
struct task_need policy_need(struct read_memory declared, struct row_estimate estimate,
                             struct read_memory taken)
{
    size_t batch_text = estimate.batch_rows * estimate.text_bytes;
    struct task_need need = {.own = MAX(taken.own, declared.own + batch_text) + batch_text,
                             .pinned = declared.pool_bytes};
    if (taken.pinned && !declared.pinned) {
        double growth = MAX((double)declared.pool_bytes / (double)MAX(taken.pool_bytes, 1), 1);
        need.pinned = (size_t)((double)taken.pinned * growth);
        need.own += (size_t)((double)taken.passing * growth);
    }
    need.pool_bytes = MAX(declared.pool_bytes, need.pinned);
    return need;
}

size_t policy_total_need(const struct budget *budget, const struct task_need *needs)
{
    /* A task that needs it all runs alone, but for the small ones that `head` is waiting for. */
    size_t most = budget_share(budget, SHARE_TASKS) / 8 * 7;
    size_t total = 0;
    for (const struct task_need *need = needs; need; need = need->next) {
        size_t pool_left = need->pool_bytes;
        for (const struct task_need *earlier = needs; earlier != need; earlier = earlier->next) {
            if (digest_equal(earlier->pool, need->pool))
                pool_left -= MIN(pool_left, MIN(earlier->pinned, most));
        }
        total += MIN(need->own + MIN(need->pinned, pool_left), most);
    }
    return total;
}
