/* A view's life: found in the cache, used, sized, opened, and handed to the workers. */
#include "view/view.h"

#include <stdlib.h>

#include "view/state.h"

struct request {
    struct engine *engine;
    const struct style *style;
    struct digest id;
    const char *label;
};

static struct view *view_of(struct content *content)
{
    return CONTAINER_OF(content, struct view, content);
}

/* A view that nobody uses keeps what it has learnt, but no table, footer or file. */
static void release(struct content *content)
{
    struct view *view = view_of(content);
    struct table *table = NULL;
    engine_lock(view->engine);
    if (--view->users == 0) {
        table = view->table;
        view->table = NULL;
    }
    struct cache_entry *entry = view->entry;
    size_t held = view->header.capacity + view->survey.blocks.capacity +
                  view->survey.entries.capacity +
                  view->survey.stretch_count * sizeof(struct stretch);
    ptrdiff_t growth = (ptrdiff_t)(held - view->charged);
    view->charged = held;
    engine_unlock(view->engine);

    table_release(&table);
    if (growth)
        cache_charge(entry, growth);
    cache_release(&entry, CACHE_KEEP);
}

struct worker_waiter {
    struct waiter waiter;
    const struct view *view;
};

static bool nobody_wants_it(struct waiter *waiter)
{
    return CONTAINER_OF(waiter, struct worker_waiter, waiter)->view->demand == 0;
}

static bool run_job(struct job *job)
{
    struct view *view = CONTAINER_OF(job, struct view, job);
    struct engine *engine = view->engine;
    bool ahead = render_ahead_is_wanted(view);
    if (!ahead && !explore_is_wanted(view))
        return false;

    /* A listed job has a demand, and so a user; this makes the task one too. */
    view->users++;
    cache_retain(view->entry);
    struct worker_waiter waiter = {{.gave_up = nobody_wants_it}, view};
    struct task task = {.view = view};
    waiter_swap(&waiter.waiter);
    struct error error;
    if (ahead)
        render_ahead(&task);
    else if (explore(&task, &error) != OK)
        pthread_cond_broadcast(&view->progress);
    waiter_swap(NULL);
    if (view->demand > 0)
        workers_relist(&engine->workers, job);
    engine_unlock(engine);
    task_release(&task);
    release(&view->content);
    engine_lock(engine);
    return true;
}

static enum status start(struct view *view, struct error *error)
{
    TRY(table_prepare(view->table, error));
    engine_lock(view->engine);
    bool started = view->started;
    engine_unlock(view->engine);
    if (started)
        return OK;

    struct buffer header = {0};
    bool has_columns;
    enum status status =
        layout_header(view->style, &view->table->schema, &header, &has_columns, error);
    engine_lock(view->engine);
    if (status == OK && !view->started) {
        view->started = true;
        view->header = header;
        view->survey.known_bytes = header.size;
        view->survey.part_count = has_columns ? view->table->part_count : 0;
        header = (struct buffer){0};
    }
    engine_unlock(view->engine);
    buffer_release(&header);
    return status;
}

/* Starts the view, and keeps a lone source open so that it can be replaced under us. */
static enum status prepare(struct view *view, struct source **held, struct error *error)
{
    TRY(start(view, error));
    *held = view->table->only_source;
    if (*held && source_hold(*held, error) != OK)
        return error_prefix(error, "%s", source_path(*held));
    return OK;
}

/* Called with the lock, which it drops. */
static void end_demand(struct view *view, struct source *held)
{
    bool was_last = --view->demand == 0;
    if (was_last)
        workers_withdraw(&view->job);
    engine_unlock(view->engine);
    if (was_last)
        task_forget_view(view);
    if (held)
        source_drop(held);
}

static bool known_size(struct content *content, uint64_t *size)
{
    struct view *view = view_of(content);
    engine_lock(view->engine);
    bool known = view->started && survey_is_complete(&view->survey) && !view->survey.saving;
    if (known)
        *size = view->survey.known_bytes;
    engine_unlock(view->engine);
    return known;
}

static enum status find_size(struct content *content, uint64_t *size, struct error *error)
{
    struct view *view = view_of(content);
    struct source *held;
    if (known_size(content, size))
        return OK;
    TRY(prepare(view, &held, error));

    engine_lock(view->engine);
    view->demand++;
    view->sizers++;
    enum status status = explore_until(view, UINT64_MAX, error);
    if (status == OK)
        *size = view->survey.known_bytes;
    view->sizers--;
    end_demand(view, held);
    return status;
}

static void close_reader(struct reader *reader)
{
    struct view_reader *self = CONTAINER_OF(reader, struct view_reader, reader);
    struct view *view = view_of(reader->content);
    engine_lock(view->engine);
    list_remove(&self->link);
    view->engine->reader_count--;
    view->engine->reader_text_bytes -= self->text_bytes;
    end_demand(view, self->held);
    cache_release(&self->text, CACHE_KEEP);
    free(self);
}

static enum status open_reader(struct content *content, struct reader **reader, struct error *error)
{
    struct view *view = view_of(content);
    struct view_reader *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->reader.content = content;
    if (prepare(view, &made->held, error) != OK) {
        free(made);
        return error_status(error);
    }

    engine_lock(view->engine);
    list_append(&view->readers, &made->link);
    view->engine->reader_count++;
    view->demand++;
    const struct error *failure = survey_failure(&view->survey);
    bool broken = failure && status_is_lasting(failure->status);
    if (broken)
        *error = *failure;
    engine_unlock(view->engine);

    if (broken) {
        close_reader(&made->reader);
        return error_status(error);
    }
    *reader = &made->reader;
    return OK;
}

static void destroy(void *data)
{
    struct view *view = data;
    survey_release(&view->survey);
    buffer_release(&view->header);
    pthread_cond_destroy(&view->progress);
    free(view);
}

static enum status create(void *context, struct cache_value *value, struct error *error)
{
    static const struct content_ops ops = {find_size, open_reader, view_read, close_reader,
                                           release};
    const struct request *request = context;
    size_t bytes = sizeof(struct view) + strlen(request->label) + 1;
    struct view *view = calloc(1, bytes);
    if (!view)
        return error_memory(error);
    view->content.ops = &ops;
    view->engine = request->engine;
    view->style = request->style;
    view->id = request->id;
    view->job.run = run_job;
    pthread_cond_init(&view->progress, NULL);
    list_init(&view->job.link);
    list_init(&view->readers);
    survey_init(&view->survey);
    memcpy(view->label, request->label, bytes - sizeof *view);
    *value = (struct cache_value){view, bytes};
    return OK;
}

static const struct cache_type cached_view = {create, destroy};

enum status view_new(struct engine *engine, struct table *table, const struct style *style,
                     const char *label, struct content **content, struct error *error)
{
    struct request request = {engine, style, table->id, label};
    digest_add_digest(&request.id, style->id);

    struct cache_entry *entry;
    TRY(cache_get(engine->cache, (struct cache_key){&cached_view, .owner = request.id}, &request,
                  &entry, error));

    struct view *view = cache_data(entry);
    engine_lock(engine);
    view->entry = entry;
    if (view->users++ == 0)
        view->table = table_retain(table);
    engine_unlock(engine);
    *content = &view->content;
    return OK;
}
