/* Finds a view's blocks: from the index, by measuring rows, or by rendering them for a reader. */
#include <stdlib.h>

#include "base/heap.h"
#include "view/record.h"
#include "view/state.h"

/* Stretches start small, for `head`, and grow with the distance from the start. */
#define FIRST_STRETCH_BYTES (160 * KIB)
#define LAST_STRETCH_BYTES (2 * MIB)
#define MOST_STRETCH_BYTES (16 * MIB)
/* Paths with steps are countless, so their records go to disk only if they took some work. */
#define STORED_SCAN_ROWS 65536
/* Filing a record takes as long as sizing this many values again, which tells in bulk. */
#define TINY_RECORD_VALUES 8192
#define MOST_TINY_RECORDS 500
/* In row groups this small, most of the time goes to opening pages, whatever is done with them. */
#define SMALL_GROUP_ROWS 2048

struct plan {
    bool render;
    bool retain;
    enum pace pace;
    uint64_t bytes; /* of text to aim for */
};

static uint64_t horizon_of(const struct view *view)
{
    uint64_t horizon = view->sizers ? UINT64_MAX : 0;
    for (const struct link *link = view->readers.next; link != &view->readers; link = link->next)
        horizon = MAX(horizon, view_reader_at(link)->horizon);
    return horizon;
}

bool explore_is_wanted(const struct view *view)
{
    return survey_has_work(&view->survey, horizon_of(view));
}

static bool has_reader_near(const struct view *view, uint64_t offset)
{
    for (const struct link *link = view->readers.next; link != &view->readers; link = link->next) {
        const struct view_reader *reader = view_reader_at(link);
        if (offset < reader->horizon && offset + RUN_BYTES > reader->start)
            return true;
    }
    return false;
}

/*
 * A read from the start usually follows a sizing. So sizing leaves the start in the cache, as
 * pages or as text, and passes over the rest without pushing that out.
 */
static struct plan make_plan(const struct view *view, uint64_t offset)
{
    bool is_first = offset == view->header.size;
    bool for_reader = has_reader_near(view, offset);
    bool retain = view->sizers && !view->engine->one_pass &&
                  view->retained < cache_budget(view->engine->cache)->usual / 3 * 2;
    struct plan plan = {.retain = retain && !for_reader && offset > RUN_BYTES,
                        .render = is_first || for_reader || (retain && view->costly_to_measure)};
    plan.pace = retain && !plan.render ? PACE_RETAIN : PACE_STREAM;
    if (view->rows_claimed == 0)
        plan.pace = PACE_GLANCE;
    plan.bytes =
        MIN(MAX(offset * 2, FIRST_STRETCH_BYTES), for_reader ? RUN_BYTES : MOST_STRETCH_BYTES);
    return plan;
}

/* Threads in different row groups share no pages, so a group's end nearby is the place to stop. */
static uint64_t choose_end(const struct part *part, const struct stretch *stretch, uint64_t rows)
{
    uint64_t least = rows - rows / 2, most = rows + rows / 2;
    if (stretch->end_row - stretch->first_row <= most)
        return stretch->end_row;
    struct row_range group = part_group_at(part, stretch->first_row + rows);
    if (group.end <= stretch->first_row + most)
        return group.end;
    return group.first >= stretch->first_row + least ? group.first : stretch->first_row + rows;
}

static enum status split(struct task *task, struct stretch *stretch, const struct plan *plan,
                         struct error *error)
{
    struct view *view = task->view;
    struct row_estimate estimate;
    TRY(renderer_estimate(task->renderer, stretch->first_row, &estimate, error));

    engine_lock(view->engine);
    /* A filter may drop nearly every row, so the rows' own size bounds a stretch too. */
    double unfiltered = (double)estimate.text_bytes;
    double row_bytes = view->bytes_per_row > 0 ? view->bytes_per_row : unfiltered;
    double most_rows = MIN(2 * (double)view->rows_claimed + FIRST_STRETCH_BYTES / unfiltered,
                           MOST_STRETCH_BYTES / unfiltered);
    uint64_t rows = (uint64_t)MIN((double)plan->bytes / row_bytes, most_rows) + 1;
    /* They shrink again towards the end, so that the workers finish together. */
    if (stretch->part + 1 == view->survey.part_count) {
        uint64_t share = (stretch->end_row - stretch->first_row) / 2 / view->engine->workers.most;
        rows = MIN(rows, MAX(share, (uint64_t)(LAST_STRETCH_BYTES / unfiltered) + 1));
    }
    survey_split(&view->survey, stretch, choose_end(&task->renderer->part, stretch, rows));

    rows = stretch->end_row - stretch->first_row;
    view->rows_claimed += rows;
    uint64_t stretch_bytes = MIN((uint64_t)((double)rows * row_bytes), 2 * plan->bytes);
    stretch->expected_bytes = stretch_bytes;
    view_post(view, false);
    engine_unlock(view->engine);

    uint64_t page_bytes = MIN(MIN(rows, UINT32_MAX) * estimate.page_bytes, MOST_STRETCH_BYTES);
    if (plan->retain && !heap_expect(cache_stats(view->engine->cache).used,
                                     plan->render ? stretch_bytes : page_bytes)) {
        engine_lock(view->engine);
        view->retained = cache_budget(view->engine->cache)->usual;
        engine_unlock(view->engine);
    }
    return OK;
}

static void note_progress(struct view *view, const struct renderer *renderer,
                          const struct stretch *stretch, uint64_t rows_passed)
{
    const struct tally *tally = &renderer->tally;
    const struct part *part = &renderer->part;
    view->bytes_per_row = ((double)tally->bytes + 1) / (double)rows_passed;
    const struct footer *footer = part->file ? &part->file->footer : NULL;
    view->costly_to_measure = tally->costly_bytes > tally->bytes / 2 ||
                              tally->rows < tally->scanned_rows / 2 ||
                              (footer && footer->rows / footer->group_count < SMALL_GROUP_ROWS);
    double within =
        (double)(stretch->first_row - part->first_row) / (double)(part->end_row - part->first_row);
    view->fraction =
        MAX(view->fraction, (stretch->part + within) / (double)view->survey.part_count);
}

/* Hands the rows before `row` to the survey as a block, and `text`, if any, to the cache. */
static enum status publish(struct task *task, struct stretch *stretch, uint64_t row,
                           struct buffer *text, struct error *error)
{
    struct view *view = task->view;
    const struct tally *tally = &task->renderer->tally;
    const struct block block = {.first_row = tally->first_row,
                                .end_row = tally->end_row,
                                .bytes = (uint32_t)tally->bytes,
                                .part = stretch->part};
    struct buffer entry = {0};
    if (tally->rows)
        record_add_entry(task->renderer, &entry);
    size_t text_bytes = text->size;
    if (text_bytes) {
        buffer_shrink(text);
        cache_put(view->engine->cache, task_text_key(view, &block),
                  (struct cache_value){text->data, text_bytes});
        *text = (struct buffer){0};
    }

    engine_lock(view->engine);
    bool added = !entry.failed &&
                 survey_add(&view->survey, stretch, &block, tally->rows > 0, buffer_span(&entry));
    if (added) {
        uint64_t rows_passed = row - stretch->first_row;
        stretch->first_row = row;
        stretch->scanned_rows += tally->scanned_rows;
        view->retained +=
            text_bytes + (task->renderer->pace != PACE_STREAM ? tally->page_bytes : 0);
        note_progress(view, task->renderer, stretch, rows_passed);
        if (!list_is_empty(&view->readers))
            pthread_cond_broadcast(&view->progress);
    }
    engine_unlock(view->engine);
    buffer_release(&entry);
    renderer_clear(task->renderer);
    return added ? OK : error_memory(error);
}

static bool block_is_full(const struct tally *tally, uint64_t row)
{
    return tally->bytes >= BLOCK_BYTES || (tally->rows && row - tally->first_row >= BLOCK_ROWS);
}

/* Stops early if the rows turn out far longer than planned. What it leaves is claimed anew. */
static enum status run_stretch(struct task *task, struct stretch *stretch, const struct plan *plan,
                               struct error *error)
{
    struct renderer *renderer = task->renderer;
    struct buffer text = {0};
    enum status status = OK;
    renderer->pace = plan->pace == PACE_STREAM ? task_long_pace(task) : plan->pace;
    for (uint64_t row = stretch->first_row, bytes = 0;
         status == OK && row < stretch->end_row && bytes < 3 * plan->bytes;) {
        status =
            renderer_step(renderer, &row, stretch->end_row, plan->render ? &text : NULL, error);
        if (status != OK)
            break;
        status = task_check(task, error);
        if (status != OK || row == stretch->end_row || block_is_full(&renderer->tally, row)) {
            bytes += renderer->tally.bytes;
            enum status published = publish(task, stretch, row, &text, error);
            status = published == OK ? status : published;
        }
    }
    buffer_release(&text);
    return status;
}

static enum status open_stretch(struct task *task, struct stretch *stretch, struct error *error)
{
    struct view *view = task->view;
    const struct part *part = &task->renderer->part;
    struct buffer blocks = {0};
    bool recorded = part->first_row == part->end_row ||
                    record_find(task->renderer, view->engine->index_folder, &blocks);

    engine_lock(view->engine);
    bool added = survey_add(&view->survey, stretch, (const struct block *)blocks.data,
                            blocks.size / sizeof(struct block), (struct span){0});
    if (added) {
        stretch->opened = true;
        stretch->recorded = recorded;
        stretch->first_row = recorded ? part->end_row : part->first_row;
        stretch->end_row = part->end_row;
        view->fraction = MAX(view->fraction, stretch->part / (double)view->survey.part_count);
    }
    engine_unlock(view->engine);
    buffer_release(&blocks);
    return added ? OK : error_memory(error);
}

static enum status explore_stretch(struct task *task, struct stretch *stretch,
                                   const struct plan *plan, struct error *error)
{
    TRY(task_use_part(task, stretch->part, error));
    if (!stretch->opened)
        TRY(open_stretch(task, stretch, error));
    if (stretch->first_row == stretch->end_row)
        return OK;
    TRY(split(task, stretch, plan, error));
    return run_stretch(task, stretch, plan, error);
}

static bool is_worth_storing(const struct task *task, const struct stretch *finished)
{
    const struct renderer *renderer = task->renderer;
    const struct part *part = &renderer->part;
    bool is_column = renderer->layout.count == 1 && part->file && !part->filters &&
                     part->end_row - part->first_row == part->file->footer.rows &&
                     renderer->layout.columns[0].origin == ORIGIN_FILE;
    if (task->view->table->input && !is_column)
        return finished->scanned_rows >= STORED_SCAN_ROWS;
    struct engine *engine = task->view->engine;
    return engine->one_pass ||
           finished->scanned_rows * renderer->layout.count > TINY_RECORD_VALUES ||
           engine->tiny_records++ < MOST_TINY_RECORDS;
}

static void save_records(struct task *task)
{
    struct view *view = task->view;
    for (struct stretch *finished; (finished = survey_take_unsaved(&view->survey));) {
        engine_unlock(view->engine);
        if (task_use_part(task, finished->part, &finished->failure) == OK)
            record_save(task->renderer, buffer_span(&finished->entries),
                        is_worth_storing(task, finished) ? view->engine->index_folder : NULL);
        engine_lock(view->engine);
        survey_saved(&view->survey, finished);
    }
}

enum status explore(struct task *task, struct error *error)
{
    struct view *view = task->view;
    struct stretch *stretch;
    uint64_t offset;
    TRY(survey_claim(&view->survey, horizon_of(view), &stretch, &offset, error));
    if (!stretch)
        return OK;
    const struct plan plan = make_plan(view, offset);
    view_post(view, false);

    engine_unlock(view->engine);
    enum status status = explore_stretch(task, stretch, &plan, &stretch->failure);
    engine_lock(view->engine);
    survey_yield(&view->survey, stretch, status);
    save_records(task);
    if (!list_is_empty(&view->readers) || survey_is_complete(&view->survey) ||
        survey_failure(&view->survey))
        pthread_cond_broadcast(&view->progress);
    return OK;
}

static bool knows_up_to(const struct survey *survey, uint64_t end)
{
    /* A finished sizing promises its records too: the next view may be counting on them. */
    return survey->known_bytes >= end || (survey_is_complete(survey) && !survey->saving);
}

/* A small view is done before a worker would wake, and busy workers must not hold up `head`. */
static enum status explore_start_here(struct view *view, struct error *error)
{
    struct engine *engine = view->engine;
    if (view->survey.next_part > 0 || engine->callers_surveying >= engine->workers.most)
        return OK;
    struct task task = {.view = view};
    engine->callers_surveying++;
    enum status status = explore(&task, error);
    engine->callers_surveying--;
    engine_unlock(engine);
    task_release(&task);
    engine_lock(engine);
    return status;
}

static enum status wait_until(struct view *view, uint64_t end, struct error *error)
{
    survey_forgive(&view->survey);
    TRY(explore_start_here(view, error));
    while (!knows_up_to(&view->survey, end)) {
        const struct error *failure = survey_failure(&view->survey);
        if (failure) {
            *error = *failure;
            return error_status(error);
        }
        if (!view_post(view, end != UINT64_MAX && end - view->survey.known_bytes < RUN_BYTES))
            return FAIL(error, ERR_MEMORY, "cannot start a thread");
        TRY(waiter_wait(&view->progress, &view->engine->workers.lock, error));
    }
    return OK;
}

enum status explore_until(struct view *view, uint64_t end, struct error *error)
{
    if (knows_up_to(&view->survey, end))
        return OK;
    if (view->waiters++ == 0)
        list_append(&view->engine->sizing, &view->sizing);
    enum status status = wait_until(view, end, error);
    if (--view->waiters == 0)
        list_remove(&view->sizing);
    return status;
}
