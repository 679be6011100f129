#include "view/engine.h"

#include <stdlib.h>

#include "base/machine.h"

enum status engine_new(const struct engine_options *options, struct engine **engine,
                       struct error *error)
{
    struct engine *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->one_pass = options->one_pass;
    made->stores_all = options->stores_all;
    made->cache = cache_new(budget_make(options->cache_bytes, machine_memory(), options->threads));
    made->scheduler = made->cache ? scheduler_new(made->cache, options->one_pass) : NULL;
    made->store = options->index_folder ? calloc(1, sizeof *made->store) : NULL;
    if (made->store)
        made->store->folder = options->index_folder;
    if (!made->scheduler || (options->index_folder && !made->store)) {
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
    free(engine->store);
    free(engine);
}
