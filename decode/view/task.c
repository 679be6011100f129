#include "view/state.h"

#define ANY_PART SIZE_MAX
/* Pins override the budget, so tasks wait rather than pin this much more than it. */
#define OVERDRAFT_BYTES (8 * MIB)

/* The one used last has the warmest memory. */
static struct renderer *take_idle(struct engine *engine, const struct view *view, size_t part)
{
    struct idle_renderer *best = NULL;
    engine_lock(engine);
    for (struct idle_renderer *idle = engine->idle; idle < engine->idle + engine->idle_count;
         idle++) {
        if (idle->renderer && idle->view == view && (idle->part == part || part == ANY_PART) &&
            (!best || idle->last_used > best->last_used))
            best = idle;
    }
    struct renderer *renderer = best ? best->renderer : NULL;
    if (best)
        *best = (struct idle_renderer){0};
    engine_unlock(engine);
    return renderer;
}

static enum status admit(struct task *task, struct error *error)
{
    struct engine *engine = task->view->engine;
    size_t limit = cache_budget(engine->cache)->usual + OVERDRAFT_BYTES;
    /* One table of huge pages must leave room for the others. */
    size_t most = limit / 4 * 3;
    enum status status = OK;
    engine_lock(engine);
    while (status == OK && engine->working_bytes > 0 &&
           engine->working_bytes + MIN(task->view->working_bytes, most) > limit)
        status = waiter_wait(&engine->task_ended, &engine->workers.lock, error);
    task->admitted_bytes = status == OK ? MIN(task->view->working_bytes, most) : 0;
    engine->working_bytes += task->admitted_bytes;
    engine_unlock(engine);
    return status;
}

enum status task_use_part(struct task *task, size_t part, struct error *error)
{
    struct view *view = task->view;
    if (!task->renderer || task->part != part) {
        task_release(task);
        TRY(admit(task, error));
        task->part = part;
        task->renderer = take_idle(view->engine, view, part);
    }
    if (!task->renderer)
        return renderer_new(view->table, part, view->style, &task->renderer, error);
    renderer_clear(task->renderer);
    return OK;
}

enum status task_check(struct task *task, struct error *error)
{
    if (task->view->demand == 0)
        return FAIL(error, ERR_CANCELLED, "interrupted");
    return waiter_check(error);
}

/* Passed pages make way for the next ones, unless all of the table's fit the cache with ease. */
enum pace task_long_pace(const struct task *task)
{
    const struct engine *engine = task->view->engine;
    const struct parquet_file *file = task->renderer->part.file;
    bool keep = !engine->one_pass && task->view->table->part_count == 1 && file &&
                file->page_bytes <= cache_budget(engine->cache)->usual / 8;
    return keep ? PACE_RETAIN : PACE_STREAM;
}

/* With the lock. Returns the renderer that has to make way, if any. */
static struct renderer *keep_idle(struct engine *engine, const struct task *task, bool pinned)
{
    struct idle_renderer *oldest = engine->idle;
    for (size_t i = 1; i < engine->idle_count && !(pinned && oldest->pinned); i++) {
        if (engine->idle[i].last_used < oldest->last_used || (pinned && engine->idle[i].pinned))
            oldest = &engine->idle[i];
    }
    struct renderer *dropped = oldest->renderer;
    *oldest =
        (struct idle_renderer){task->renderer, task->view, task->part, ++engine->clock, pinned};
    return dropped;
}

void task_release(struct task *task)
{
    struct view *view = task->view;
    struct engine *engine = view->engine;
    struct renderer *dropped = task->renderer;
    if (!dropped && !task->admitted_bytes)
        return;
    /* A cache that is too small for the current pages would drop them before the next task. */
    size_t working_bytes = dropped ? renderer_working_bytes(dropped) : 0;
    bool pinned = working_bytes > cache_budget(engine->cache)->usual / 4 * 3;
    if (dropped && !pinned)
        renderer_pause(dropped);

    engine_lock(engine);
    if (working_bytes)
        view->working_bytes = working_bytes;
    if (dropped && view->demand > 0)
        dropped = keep_idle(engine, task, pinned);
    engine->working_bytes -= task->admitted_bytes;
    pthread_cond_broadcast(&engine->task_ended);
    engine_unlock(engine);
    task->renderer = NULL;
    task->admitted_bytes = 0;
    renderer_free(dropped);
}

void task_forget_view(struct view *view)
{
    for (struct renderer *renderer; (renderer = take_idle(view->engine, view, ANY_PART));)
        renderer_free(renderer);
}

struct cache_key task_text_key(const struct view *view, const struct block *block)
{
    return (struct cache_key){&cached_text,
                              {view->id.low + block->part, view->id.high},
                              block->first_row,
                              block->end_row};
}
