#include "view/job.h"

static struct interest *interest_at(const struct link *link)
{
    return CONTAINER_OF(link, struct interest, link);
}

bool job_knows_up_to(const struct job *job, uint64_t offset)
{
    return job->map.known_bytes >= offset || block_map_is_complete(&job->map);
}

bool job_is_awaited(const struct job *job)
{
    LIST_FOR_EACH (link, &job->interests) {
        if (interest_at(link)->kind != INTEREST_READER)
            return true;
    }
    return false;
}

bool job_has_news(const struct job *job)
{
    LIST_FOR_EACH (link, &job->interests) {
        const struct interest *interest = interest_at(link);
        if (interest->kind != INTEREST_READER && job_knows_up_to(job, interest->pattern.horizon))
            return true;
    }
    return block_map_failure(&job->map) != NULL;
}

struct memory_demand job_need(const struct job *job)
{
    struct memory_demand need = {.largest = job->taken.pinned + job->history.block_bytes};
    uint64_t task_bytes = MAX(TASK_BYTES, job->history.block_bytes);
    LIST_FOR_EACH (link, &job->interests) {
        const struct interest *interest = interest_at(link);
        if (interest->pattern.horizon && interest->kind != INTEREST_READ)
            need.pages += job->taken.pinned;
        if (interest->pattern.horizon && interest->kind == INTEREST_READER)
            need.text += 2 * (interest->pattern.horizon - interest->pattern.end + task_bytes);
    }
    return need;
}

void job_note_read(struct interest *reader, uint64_t offset, uint64_t end, uint64_t window)
{
    const struct block_map *map = &reader->hold.job->map;
    if (!policy_follow(&reader->pattern, offset, end, window))
        reader->next_block = 0;
    /* The read sees to its own first block. */
    size_t after = MIN(block_map_find(map, offset) + 1, block_map_count(map));
    reader->next_block = MAX(reader->next_block, after);
}

bool job_has_reader_before(const struct interest *reader, uint64_t offset)
{
    LIST_FOR_EACH (link, &reader->hold.job->interests) {
        const struct interest *other = interest_at(link);
        if (other != reader && other->kind == INTEREST_READER && other->pattern.end <= offset)
            return true;
    }
    return false;
}

static uint64_t horizon_of(const struct job *job)
{
    uint64_t horizon = 0;
    LIST_FOR_EACH (link, &job->interests)
        horizon = MAX(horizon, interest_at(link)->pattern.horizon);
    return horizon;
}

static bool needs_rendering(const struct job *job, const struct block *block)
{
    return !block->claimed && !cache_contains(job->engine->cache, block_text_key(job->id, block));
}

/* A reader that will soon want a block which nobody has made. */
static struct interest *reader_to_serve(const struct job *job)
{
    LIST_FOR_EACH (link, &job->interests) {
        struct interest *reader = interest_at(link);
        const struct block *block;
        for (; reader->kind == INTEREST_READER &&
               (block = block_map_block(&job->map, reader->next_block)) &&
               block->offset < reader->pattern.horizon;
             reader->next_block++) {
            if (needs_rendering(job, block))
                return reader;
        }
    }
    return NULL;
}

bool job_has_task(const struct job *job)
{
    return reader_to_serve(job) || block_map_has_work(&job->map, horizon_of(job));
}

/* The first pages of all columns can take long, so each thread gets a task and a share of them. */
static void start_together(struct job *job, uint64_t task_bytes)
{
    const struct budget *budget = cache_budget(job->engine->cache);
    uint64_t ahead = MIN((budget->threads - 1) * task_bytes, budget_share(budget, SHARE_EARLY));
    struct interest *first = interest_at(job->interests.next);
    if (!job->taken.own && job->wanted && first->kind == INTEREST_READER && first->pattern.end)
        first->pattern.horizon = MAX(first->pattern.horizon, first->pattern.end + ahead);
}

void job_claim_block(struct job *job, size_t index, unsigned advice, struct task *task)
{
    struct block *block = block_map_block(&job->map, index);
    block->claimed = true;
    task->part = block->part;
    task->plan = (struct map_plan){.render = true, .for_reader = true, .advice = advice};
    task->block = *block;
    task->next_block = index;
    task->end_block = index + 1;
    start_together(job, block->bytes);
}

bool job_claim_ahead(struct job *job, struct task *task)
{
    struct interest *reader = reader_to_serve(job);
    if (!reader)
        return false;
    job_claim_block(job, reader->next_block, job->taken.own ? 0 : ADVICE_RANDOM, task);

    /* Rows that a filter drops take time too, so they bound the run as bytes do. */
    const struct block *first = block_map_block(&job->map, reader->next_block);
    uint64_t room = MIN(TASK_BYTES, reader->pattern.horizon - reader->pattern.start);
    for (struct block *block;
         (block = block_map_block(&job->map, task->end_block)) && block->part == first->part &&
         block->offset - first->offset < room && block->first_row - first->first_row < BLOCK_ROWS &&
         needs_rendering(job, block);
         task->end_block++)
        block->claimed = true;
    reader->next_block = task->end_block;

    /* Readers take turns. */
    list_remove(&reader->link);
    list_append(&job->interests, &reader->link);
    return true;
}

bool job_claim_range(struct job *job, struct task *task)
{
    uint64_t offset;
    task->range = block_map_claim(&job->map, horizon_of(job), &offset);
    if (!task->range)
        return false;
    struct map_purpose purpose = {.offset = offset - job->header.size};
    LIST_FOR_EACH (link, &job->interests) {
        const struct interest *interest = interest_at(link);
        const struct read_pattern *pattern = &interest->pattern;
        if (interest->kind == INTEREST_SIZE)
            purpose.read_will_follow = !job->engine->options.one_pass;
        else if (offset < pattern->horizon && offset + TASK_BYTES > pattern->start)
            purpose.for_reader = true;
    }
    task->part = task->range->part;
    task->plan = policy_plan(cache_budget(job->engine->cache), &job->history, purpose);
    return true;
}

void job_end_block(struct task *task)
{
    const struct block_map *map = &task->hold.job->map;
    block_map_block(map, task->next_block++)->claimed = false;
    if (task->next_block < task->end_block)
        task->block = *block_map_block(map, task->next_block);
}

static void note_fraction(struct job *job, double parts)
{
    job->fraction = MAX(job->fraction, parts / (double)job->map.part_count);
}

bool job_open_range(const struct task *task, const struct buffer *recorded)
{
    struct job *job = task->hold.job;
    struct map_range *range = task->range;
    const struct block *blocks = recorded ? (const struct block *)recorded->data : NULL;
    size_t count = recorded ? recorded->size / sizeof *blocks : 0;
    if (!block_map_add(&job->map, range, blocks, count))
        return false;
    for (size_t i = 0; i < count; i++)
        job->history.block_bytes = MAX(job->history.block_bytes, blocks[i].bytes);
    range->opened = true;
    range->end_row = task->renderer->part.end_row;
    range->first_row = recorded ? range->end_row : task->renderer->part.first_row;
    range->draft->rows_left = range->end_row - range->first_row;
    note_fraction(job, range->part);
    return true;
}

void job_split_range(const struct task *task, struct row_estimate estimate)
{
    struct job *job = task->hold.job;
    struct map_range *range = task->range;
    struct row_range left = {range->first_row, range->end_row};
    uint64_t even_share = range->part + 1 == job->map.part_count
                              ? (left.end - left.first) / cache_budget(job->engine->cache)->threads
                              : UINT64_MAX;
    uint64_t rows = policy_task_rows(&job->history, &task->plan, estimate, even_share);
    struct row_range group =
        part_group_at(&task->renderer->part, MIN(left.first + rows, left.end - 1));
    block_map_split(&job->map, range, policy_task_end(left, rows, group));

    rows = range->end_row - range->first_row;
    job->history.rows_claimed += rows;
    double row_bytes = policy_row_bytes(&job->history, estimate);
    /* The fewer rows a filter keeps, the longer they take, and the less others should wait. */
    if (task->renderer->part.filters)
        row_bytes *= MIN(row_bytes / (double)estimate.text_bytes, 1);
    range->expected_bytes = (uint64_t)((double)rows * row_bytes);
    if (!range->ends_part)
        start_together(job, range->expected_bytes);
}

bool job_add_block(struct task *task, const struct block *block, struct span record_entry,
                   uint64_t row)
{
    struct job *job = task->hold.job;
    struct map_range *range = task->range;
    const struct render_totals *totals = &task->renderer->totals;
    const struct part *part = &task->renderer->part;
    if (!block_map_add(&job->map, range, block, totals->rows > 0))
        return false;

    /* An entry that finds no memory only costs the part its record. */
    struct record_draft *draft = range->draft;
    if (record_entry.size)
        buffer_append_span(&draft->entries, record_entry);
    draft->scanned_rows += totals->scanned_rows;
    draft->rows_left -= row - range->first_row;
    task->finishes_part = draft->rows_left == 0;
    if (task->finishes_part) {
        task->draft = *draft;
        *draft = (struct record_draft){0};
    }

    struct row_range group = part_group_at(part, range->first_row);
    policy_learn(&job->history, totals, row - range->first_row, group.end - group.first);
    job->history.retained += task->plan.render ? totals->bytes : totals->page_bytes;
    range->first_row = row;
    note_fraction(job, range->part + (double)(row - part->first_row) /
                                         (double)(part->end_row - part->first_row));
    return true;
}
