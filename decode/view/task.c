#include "view/task.h"

#include <inttypes.h>

#include "view/record.h"

/*
 * Paths with steps are countless, and storing a tiny file's record takes longer than decoding it.
 * So their records go to disk only if they took some work.
 */
#define STORED_SCAN_ROWS 65536
#define TINY_FILE_BYTES (16 * KIB)

/* Passed pages make way for the next ones, unless all of the table's fit the cache with ease. */
static enum status begin_reading(struct task *task, uint64_t row, struct error *error)
{
    struct row_estimate estimate;
    TRY(renderer_estimate(task->renderer, row, &estimate, error));
    const struct engine *engine = task->hold.job->engine;
    const struct parquet_file *file = task->renderer->part.file;
    bool is_small =
        !engine->options.one_pass && task->hold.table->part_count == 1 && file &&
        file->page_bytes <= budget_share(cache_budget(engine->cache), SHARE_SMALL_TABLE);
    task->renderer->advice = task->plan.advice | (is_small ? ADVICE_WILL_NEED : 0);
    return scheduler_admit(task, renderer_memory(task->renderer, row), estimate, error);
}

static void end_reading(struct task *task, uint64_t row)
{
    scheduler_note_taken(task, renderer_memory(task->renderer, row));
    renderer_pause(task->renderer);
}

/* Empties `text`. `pin` may be NULL. */
static enum status cache_text(const struct task *task, const struct block *block,
                              struct buffer *text, struct cache_entry **pin, struct error *error)
{
    const struct job *job = task->hold.job;
    struct cache_entry *entry = NULL;
    enum status status = cache_get(job->engine->cache, block_text_key(job->id, block), text,
                                   pin ? pin : &entry, error);
    cache_release(&entry, task->plan.for_reader ? CACHE_DUE : CACHE_KEEP);
    buffer_release(text);
    return status;
}

/* Mapping a range. */

/* Hands the rows before `row` to the map as a block, and `text`, if any, to the cache. */
static enum status add_block(struct task *task, uint64_t row, struct buffer *text,
                             struct error *error)
{
    const struct render_totals *totals = &task->renderer->totals;
    const struct block block = {.first_row = totals->first_row,
                                .end_row = totals->end_row,
                                .bytes = (uint32_t)totals->bytes,
                                .part = (uint32_t)task->part};
    if (text->size)
        TRY(cache_text(task, &block, text, NULL, error));
    struct buffer entry = {0};
    if (totals->rows)
        record_add_entry(task->renderer, &entry);
    enum status status = buffer_check(&entry, error);
    if (status == OK)
        status = scheduler_add_block(task, &block, buffer_span(&entry), row, error);
    buffer_release(&entry);
    renderer_clear(task->renderer);
    return status;
}

static bool block_is_full(const struct render_totals *totals, uint64_t row)
{
    return totals->bytes >= BLOCK_BYTES || (totals->rows && row - totals->first_row >= BLOCK_ROWS);
}

/* Stops early if the rows turn out far longer than planned. What it leaves is claimed anew. */
static enum status map_rows(struct task *task, struct buffer *text, struct error *error)
{
    struct renderer *renderer = task->renderer;
    const struct map_range *range = task->range;
    for (uint64_t row = range->first_row, bytes = 0;
         row < range->end_row && bytes < 3 * task->plan.bytes;) {
        enum status status =
            renderer_step(renderer, &row, range->end_row, task->plan.render ? text : NULL, error);
        bool is_last = status == ERR_CANCELLED ? row > range->first_row : row == range->end_row;
        if (is_last || (status == OK && block_is_full(&renderer->totals, row))) {
            bytes += renderer->totals.bytes;
            TRY(add_block(task, row, text, error));
        }
        TRY(status);
    }
    return OK;
}

static enum status open_range(struct task *task, struct error *error)
{
    const struct part *part = &task->renderer->part;
    struct buffer blocks = {0};
    bool recorded = part->first_row == part->end_row ||
                    record_find(task->renderer, &task->hold.job->engine->store, &blocks);
    enum status status = scheduler_open_range(task, recorded ? &blocks : NULL, error);
    buffer_release(&blocks);
    return status;
}

/* The range still runs, so no sizing ends before its records are there for the next view. */
static void save_record(struct task *task)
{
    const struct renderer *renderer = task->renderer;
    const struct part *part = &renderer->part;
    struct engine *engine = task->hold.job->engine;
    bool is_column = renderer->layout.count == 1 && part->file && !part->filters &&
                     part->end_row - part->first_row == part->file->footer.rows &&
                     renderer->layout.columns[0].origin == ORIGIN_FILE;
    bool is_tiny = part->file && part->file->page_bytes < TINY_FILE_BYTES;
    bool stores = engine->options.stores_all || task->draft.scanned_rows >= STORED_SCAN_ROWS ||
                  ((!task->hold.table->input || is_column) && !is_tiny);
    if (!task->draft.entries.failed)
        record_save(renderer, &task->draft.entries, stores ? &engine->store : NULL);
    buffer_release(&task->draft.entries);
}

static enum status map_range(struct task *task, struct error *error)
{
    if (!task->range->opened)
        TRY(open_range(task, error));
    uint64_t row = task->range->first_row;
    if (row == task->range->end_row)
        return OK;

    TRY(begin_reading(task, row, error));
    struct buffer text = {0};
    enum status status = map_rows(task, &text, error);
    buffer_release(&text);
    end_reading(task, row);
    if (task->finishes_part)
        save_record(task);
    return status;
}

/* Rendering known blocks. */

/* The file has changed and kept its times. Whoever opens the view next has it sized afresh. */
static enum status fail_wrong_size(struct task *task, const struct block *block,
                                   struct error *error)
{
    record_drop(task->renderer, &task->hold.job->engine->store);
    cache_forget(task->hold.entry);
    return FAIL(error, ERR_CHANGED,
                "%s: the text from row %" PRIu64
                " on has changed since it was sized; open it again",
                part_name(&task->renderer->part), block->first_row + 1);
}

static enum status render_block(struct task *task, const struct block *block, struct error *error)
{
    struct buffer text = {0};
    enum status status = buffer_reserve(&text, block->bytes) ? OK : error_memory(error);
    renderer_clear(task->renderer);
    for (uint64_t row = block->first_row;
         status == OK && row < block->end_row && text.size <= block->bytes;)
        status = renderer_step(task->renderer, &row, block->end_row, &text, error);
    if (status == OK)
        status = text.size == block->bytes ? cache_text(task, block, &text, task->text, error)
                                           : fail_wrong_size(task, block, error);
    buffer_release(&text);
    return status;
}

static enum status render_blocks(struct task *task, struct error *error)
{
    uint64_t row = task->block.first_row;
    TRY(begin_reading(task, row, error));
    enum status status = OK;
    for (; status == OK && task->next_block < task->end_block; scheduler_end_block(task))
        status = render_block(task, &task->block, error);
    end_reading(task, row);
    return status;
}

enum status task_run(struct task *task, struct error *error)
{
    if (task->renderer)
        renderer_clear(task->renderer);
    else
        TRY(renderer_new(task->hold.table, task->part, task->hold.job->style, &task->renderer,
                         error));
    return task->range ? map_range(task, error) : render_blocks(task, error);
}
