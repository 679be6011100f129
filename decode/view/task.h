/* What a task does, without the scheduler's lock: it finds blocks, or makes the text of known ones.
 */
#pragma once

#include "view/engine.h"

/* What the cache keeps of a view, with all that it has learnt. */
struct view {
    struct engine *engine;
    const struct style *style;
    struct digest id;
    struct once started; /* sets the rest */
    struct buffer header;
    struct job job;
    char label[];
};

/* For struct job_setup. */
MUST_CHECK enum status task_run(struct task *task, struct error *error);
