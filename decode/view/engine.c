#include "view/engine.h"

#include <stdlib.h>

#include "base/machine.h"
#include "view/state.h"

enum status engine_new(const struct engine_options *options, struct engine **engine,
                       struct error *error)
{
    unsigned threads = MAX(options->threads, 1);
    size_t idle_count = (size_t)threads + 1;
    struct engine *made = calloc(1, sizeof *made + idle_count * sizeof *made->idle);
    if (!made)
        return error_memory(error);
    if (workers_init(&made->workers, threads, error) != OK) {
        free(made);
        return error_status(error);
    }
    list_init(&made->sizing);
    pthread_cond_init(&made->task_ended, NULL);
    made->idle_count = idle_count;
    made->one_pass = options->one_pass;
    made->cache = cache_new(budget_make(options->cache_bytes, machine_memory(), threads));
    made->index_folder = options->index_folder ? strdup(options->index_folder) : NULL;
    if (!made->cache || (options->index_folder && !made->index_folder)) {
        engine_free(made);
        return error_memory(error);
    }
    *engine = made;
    return OK;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    workers_release(&engine->workers);
    cache_free(engine->cache);
    pthread_cond_destroy(&engine->task_ended);
    free(engine->index_folder);
    free(engine);
}

struct cache *engine_cache(const struct engine *engine)
{
    return engine->cache;
}

void engine_visit_sizings(struct engine *engine,
                          void (*visit)(void *context, const struct sizing_progress *progress),
                          void *context)
{
    engine_lock(engine);
    for (struct link *link = engine->sizing.next; link != &engine->sizing; link = link->next) {
        const struct view *view = CONTAINER_OF(link, struct view, sizing);
        visit(context,
              &(struct sizing_progress){view->label, view->survey.known_bytes, view->fraction});
    }
    engine_unlock(engine);
}
