/* Makes the text of blocks whose place and length are known. */
#include <inttypes.h>
#include <stdlib.h>

#include "view/state.h"

#define MOST_RUN_BLOCKS 64
#define BUDGET_PER_CALLER (32 * MIB)

struct request {
    struct task *task;
    struct block block;
    enum pace pace;
};

static enum status write_block(const struct request *request, struct buffer *text,
                               struct error *error)
{
    struct task *task = request->task;
    const struct block *block = &request->block;
    TRY(task_use_part(task, block->part, error));
    if (!buffer_reserve(text, block->bytes))
        return error_memory(error);

    task->renderer->pace = request->pace == PACE_STREAM ? task_long_pace(task) : request->pace;
    for (uint64_t row = block->first_row; row < block->end_row && text->size <= block->bytes;) {
        TRY(task_check(task, error));
        TRY(renderer_step(task->renderer, &row, block->end_row, text, error));
    }
    if (text->size == block->bytes)
        return OK;
    return FAIL(error, ERR_IO,
                "%s: the text from row %" PRIu64 " on has %zu bytes where the index says %" PRIu32
                "; delete the index folder and mount again",
                part_name(&task->renderer->part), block->first_row + 1, text->size, block->bytes);
}

static enum status fill(void *context, struct cache_value *value, struct error *error)
{
    struct buffer text = {0};
    enum status status = write_block(context, &text, error);
    if (status == OK)
        *value = (struct cache_value){text.data, text.capacity + SLACK};
    else
        buffer_release(&text);
    return status;
}

const struct cache_type cached_text = {fill, free};

static struct block *block_at(const struct view *view, size_t index)
{
    size_t count;
    struct block *blocks = survey_blocks(&view->survey, &count);
    return index < count ? &blocks[index] : NULL;
}

/* Renders a block that this task has claimed, without the lock meanwhile, and ends the claim. */
static enum status render_claimed(struct task *task, size_t index, enum pace pace,
                                  struct cache_entry **text, struct error *error)
{
    struct view *view = task->view;
    struct request request = {task, *block_at(view, index), pace};
    engine_unlock(view->engine);
    enum status status =
        cache_get(view->engine->cache, task_text_key(view, &request.block), &request, text, error);
    engine_lock(view->engine);
    block_at(view, index)->claimed = false;
    pthread_cond_broadcast(&view->progress);
    return status;
}

static struct view_reader *reader_to_serve(const struct view *view)
{
    for (const struct link *link = view->readers.next; link != &view->readers; link = link->next) {
        struct view_reader *reader = view_reader_at(link);
        const struct block *block = block_at(view, reader->next_block);
        if (block && block->offset < reader->horizon)
            return reader;
    }
    return NULL;
}

bool render_ahead_is_wanted(const struct view *view)
{
    return reader_to_serve(view) != NULL;
}

/* Claims the next blocks for a reader, passing over those that are made or being made. */
static size_t claim_run(struct view *view, struct view_reader *reader, size_t *run)
{
    size_t count = 0;
    uint64_t room = MIN(RUN_BYTES, reader->horizon - reader->start);
    struct block *block;
    for (uint64_t bytes = 0;
         bytes < room && count < MOST_RUN_BLOCKS && (block = block_at(view, reader->next_block));
         reader->next_block++) {
        /* Rows that a filter drops take time too. */
        bytes += MAX(block->bytes, (block->end_row - block->first_row) * RUN_BYTES / BLOCK_ROWS);
        if (block->claimed || cache_contains(view->engine->cache, task_text_key(view, block)))
            continue;
        block->claimed = true;
        run[count++] = reader->next_block;
    }
    /* Readers take turns. */
    list_remove(&reader->link);
    list_append(&view->readers, &reader->link);
    return count;
}

void render_ahead(struct task *task)
{
    struct view *view = task->view;
    size_t run[MOST_RUN_BLOCKS];
    size_t count = claim_run(view, reader_to_serve(view), run);
    view_post(view, false);

    /* A reader that reaches a block that failed here tries it itself, and so learns why. */
    for (size_t i = 0; i < count; i++) {
        struct error ignored;
        struct cache_entry *text;
        if (render_claimed(task, run[i], PACE_STREAM, &text, &ignored) != OK)
            continue;
        engine_unlock(view->engine);
        cache_release(&text, CACHE_KEEP);
        engine_lock(view->engine);
    }
}

/* Each renderer takes memory, so callers render a few at a time: one, if the cache is small. */
static bool caller_may_render(const struct engine *engine)
{
    size_t most = MIN(engine->workers.most, cache_budget(engine->cache)->usual / BUDGET_PER_CALLER);
    return engine->callers_rendering < MAX(most, 1);
}

static enum status render_here(struct view *view, size_t index, enum pace pace,
                               struct cache_entry **text, struct error *error)
{
    struct engine *engine = view->engine;
    struct task task = {.view = view};
    engine->callers_rendering++;
    block_at(view, index)->claimed = true;
    enum status status = render_claimed(&task, index, pace, text, error);
    engine_unlock(engine);
    task_release(&task);
    engine_lock(engine);
    engine->callers_rendering--;
    pthread_cond_broadcast(&engine->task_ended);
    return status;
}

enum status render_block(struct view *view, size_t index, enum pace pace, struct cache_entry **text,
                         struct error *error)
{
    struct engine *engine = view->engine;
    for (;;) {
        const struct block *block = block_at(view, index);
        *text = cache_find(engine->cache, task_text_key(view, block));
        if (*text)
            return OK;
        if (block->claimed)
            TRY(waiter_wait(&view->progress, &engine->workers.lock, error));
        else if (!caller_may_render(engine))
            TRY(waiter_wait(&engine->task_ended, &engine->workers.lock, error));
        else
            return render_here(view, index, pace, text, error);
    }
}
