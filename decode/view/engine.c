#include "view/engine.h"

#include <stdlib.h>

#include "base/machine.h"
#include "view/task.h"

enum status engine_new(const struct engine_options *options, struct engine **engine,
                       struct error *error)
{
    struct engine *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->options = *options;
    made->store.folder = options->index_folder;
    made->cache = cache_new(budget_make(options->cache_bytes, machine_memory(), options->threads));
    made->scheduler = made->cache ? scheduler_new(made->cache, task_run) : NULL;
    if (!made->scheduler) {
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
    scheduler_free(engine->scheduler);
    cache_free(engine->cache);
    free(engine);
}
