#include "view/scheduler.h"

#include <assert.h>
#include <stdlib.h>

#include "base/thread.h"
#include "view/parking.h"

/* A task that has run this long may be stuck in its source, and no longer holds others up. */
#define STALL_NS SECOND_NS

struct scheduler {
    struct cache *cache;
    const struct budget *budget;
    task_fn *run;

    pthread_mutex_t lock;
    pthread_cond_t work_posted;
    pthread_cond_t room_made;
    struct link active; /* the jobs that have an interest */
    struct link ready;  /* those that may have a task to give, in turn */
    size_t readers;
    struct memory_demand demand; /* of the jobs; `largest` is since none was active */

    struct task_need *needs; /* of the tasks that run */
    size_t running;
    size_t admitting;       /* those of them that wait for memory */
    size_t callers_blocked; /* for want of memory */
    struct parking parking;

    bool stopping;
    unsigned idle_workers;
    unsigned worker_count;
    pthread_t workers[];
};

/* The lock. */

static _Thread_local bool locked;

static struct scheduler *lock(struct scheduler *scheduler)
{
    assert(!locked);
    pthread_mutex_lock(&scheduler->lock);
    locked = true;
    return scheduler;
}

static void unlock(struct scheduler *scheduler)
{
    assert(locked);
    locked = false;
    pthread_mutex_unlock(&scheduler->lock);
}

static enum status wait_on(struct scheduler *scheduler, pthread_cond_t *condition,
                           struct error *error)
{
    assert(locked);
    locked = false; /* the waiter is polled without it */
    enum status status = waiter_wait(condition, &scheduler->lock, error);
    locked = true;
    return status;
}

/* Memory. */

static void fit_cache(struct job *job)
{
    assert(locked);
    struct scheduler *scheduler = job->engine->scheduler;
    struct memory_demand *all = &scheduler->demand, before = job->need;
    job->need = job_need(job);
    all->pages += job->need.pages - before.pages;
    all->text += job->need.text - before.text;
    all->largest = list_is_empty(&scheduler->active) ? 0 : MAX(all->largest, job->need.largest);

    struct memory_demand demand = *all;
    demand.outside = scheduler->parking.bytes;
    for (const struct task_need *need = scheduler->needs; need; need = need->next) {
        demand.outside += need->own;
        demand.pages += need->pinned;
    }
    cache_set_room(scheduler->cache, budget_cache_room(scheduler->budget, demand));
}

static bool needs_fit(const struct scheduler *scheduler, const struct task_need *needs)
{
    return policy_total_need(scheduler->budget, needs) <=
           budget_share(scheduler->budget, SHARE_TASKS);
}

static bool has_memory_for(const struct job *job)
{
    const struct scheduler *scheduler = job->engine->scheduler;
    struct task_need need = job->expected;
    need.next = scheduler->needs;
    return !scheduler->running || (!scheduler->admitting && needs_fit(scheduler, &need));
}

/* Workers. */

static void *work(void *context);

/* False if there is no worker and none can be started. */
static bool wake_worker(struct scheduler *scheduler)
{
    struct error ignored;
    if (scheduler->idle_workers)
        pthread_cond_signal(&scheduler->work_posted);
    else if (scheduler->worker_count < scheduler->budget->threads && !scheduler->stopping &&
             thread_start(&scheduler->workers[scheduler->worker_count], work, scheduler,
                          &ignored) == OK)
        scheduler->worker_count++;
    return scheduler->worker_count > 0;
}

static void wake_if_ready(struct scheduler *scheduler)
{
    if (!list_is_empty(&scheduler->ready))
        wake_worker(scheduler);
}

static bool post(struct job *job)
{
    assert(locked);
    if (!job_has_task(job))
        return true;
    if (list_is_empty(&job->ready))
        list_append(&job->engine->scheduler->ready, &job->ready);
    return wake_worker(job->engine->scheduler);
}

static void begin_task(struct task *task, struct job_hold hold)
{
    struct job *job = hold.job;
    struct scheduler *scheduler = job->engine->scheduler;
    task->hold = (struct job_hold){job, cache_retain(hold.entry), table_retain(hold.table)};
    task->renderer = parking_take(&scheduler->parking, job, task->part);
    task->started_ns = clock_now_ns();
    task->need = job->expected;
    task->need.next = scheduler->needs;
    scheduler->needs = &task->need;
    scheduler->running++;
    fit_cache(job);
    post(job);
}

/* Returns by how much the job has grown. It never shrinks: tasks tell the cache in any order. */
static size_t end_task(struct task *task, const struct error *failure)
{
    struct job *job = task->hold.job;
    struct scheduler *scheduler = job->engine->scheduler;
    bool had_claims = task->next_block < task->end_block;
    while (task->next_block < task->end_block)
        job_end_block(task);
    if (task->range)
        block_map_yield(&job->map, task->range, failure);
    if (had_claims || job_has_news(job))
        pthread_cond_broadcast(&job->progress);

    struct task_need **link = &scheduler->needs;
    while (*link != &task->need)
        link = &(*link)->next;
    *link = task->need.next;
    scheduler->running--;

    const struct parked_renderer parked = {task->renderer, job, task->part, task->kept_bytes};
    if (task->renderer && job->wanted && parking_add(&scheduler->parking, parked))
        task->renderer = parking_take_excess(&scheduler->parking, scheduler->budget);
    fit_cache(job);
    pthread_cond_broadcast(&scheduler->room_made);

    size_t bytes = block_map_bytes(&job->map);
    size_t growth = bytes - MIN(job->charged, bytes);
    job->charged += growth;
    return growth;
}

/* Drops the lock meanwhile. Afterwards, the job may be gone unless the caller holds it. */
static enum status run_task(struct task *task, struct job_hold hold, struct error *error)
{
    struct job *job = hold.job;
    struct scheduler *scheduler = job->engine->scheduler;
    begin_task(task, hold);
    unlock(scheduler);
    enum status status = scheduler->run(task, error);

    lock(scheduler);
    size_t growth = end_task(task, status == OK ? NULL : error);
    post(job);
    wake_if_ready(scheduler);
    unlock(scheduler);

    /* A range keeps its own failure. A worker's waiter looks at the job, so that is still held. */
    if (task->range)
        status = waiter_check(error);
    renderer_free(task->renderer);
    table_release(&task->hold.table);
    cache_charge(task->hold.entry, (ptrdiff_t)growth);
    cache_release(&task->hold.entry, CACHE_KEEP);
    lock(scheduler);
    return status;
}

struct worker_waiter {
    struct waiter waiter;
    const struct job *job;
};

static bool nobody_wants_it(struct waiter *waiter)
{
    return !CONTAINER_OF(waiter, struct worker_waiter, waiter)->job->wanted;
}

/* Jobs take turns, and none is passed over for being large. A reader learns of a failure itself. */
static bool work_once(struct scheduler *scheduler)
{
    if (list_is_empty(&scheduler->ready) || scheduler->callers_blocked)
        return false;
    struct job *job = CONTAINER_OF(scheduler->ready.next, struct job, ready);
    if (!has_memory_for(job))
        return false;
    list_remove(&job->ready);
    struct task task = {0};
    if (job_claim_ahead(job, &task) || job_claim_range(job, &task)) {
        struct error ignored;
        struct worker_waiter waiter = {{.gave_up = nobody_wants_it}, job};
        waiter_swap(&waiter.waiter);
        run_task(&task, CONTAINER_OF(job->interests.next, struct interest, link)->hold, &ignored);
        waiter_swap(NULL);
    } else if (job_has_news(job)) {
        pthread_cond_broadcast(&job->progress);
    }
    return true;
}

static void *work(void *context)
{
    struct scheduler *scheduler = lock(context);
    while (!scheduler->stopping) {
        if (work_once(scheduler))
            continue;
        scheduler->idle_workers++;
        pthread_cond_wait(&scheduler->work_posted, &scheduler->lock);
        scheduler->idle_workers--;
    }
    unlock(scheduler);
    return NULL;
}

struct scheduler *scheduler_new(struct cache *cache, task_fn *run)
{
    const struct budget *budget = cache_budget(cache);
    struct scheduler *made = calloc(1, sizeof *made + budget->threads * sizeof *made->workers);
    if (!made)
        return NULL;
    made->cache = cache;
    made->budget = budget;
    made->run = run;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->work_posted, NULL);
    pthread_cond_init(&made->room_made, NULL);
    list_init(&made->active);
    list_init(&made->ready);
    return made;
}

void scheduler_free(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    lock(scheduler);
    assert(list_is_empty(&scheduler->active));
    scheduler->stopping = true;
    pthread_cond_broadcast(&scheduler->work_posted);
    unlock(scheduler);
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        pthread_join(scheduler->workers[i], NULL);
    assert(!scheduler->running && !scheduler->demand.pages && !scheduler->parking.bytes);
    buffer_release(&scheduler->parking.places);
    pthread_cond_destroy(&scheduler->room_made);
    pthread_cond_destroy(&scheduler->work_posted);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
}

void scheduler_visit_sizings(struct scheduler *scheduler,
                             void (*visit)(void *context, const struct sizing_progress *progress),
                             void *context)
{
    lock(scheduler);
    LIST_FOR_EACH (link, &scheduler->active) {
        const struct job *job = CONTAINER_OF(link, struct job, active);
        if (job_is_awaited(job))
            visit(context,
                  &(struct sizing_progress){job->label, job->map.known_bytes, job->fraction});
    }
    unlock(scheduler);
}

/* Callers. */

static void add_interest(struct interest *interest)
{
    assert(locked);
    struct job *job = interest->hold.job;
    if (!atomic_exchange(&job->wanted, true))
        list_append(&job->engine->scheduler->active, &job->active);
    list_append(&job->interests, &interest->link);
    job->engine->scheduler->readers += interest->kind == INTEREST_READER;
}

/* A job that nobody wants keeps no renderer, and so no file open. */
static void remove_interest_and_unlock(struct interest *interest)
{
    struct job *job = interest->hold.job;
    struct scheduler *scheduler = job->engine->scheduler;
    list_remove(&interest->link);
    scheduler->readers -= interest->kind == INTEREST_READER;
    if (list_is_empty(&job->interests)) {
        job->wanted = false;
        list_remove(&job->active);
        list_remove(&job->ready);
    }
    for (struct renderer *parked;
         !job->wanted && (parked = parking_take(&scheduler->parking, job, PARKING_ANY_PART));) {
        unlock(scheduler);
        renderer_free(parked);
        lock(scheduler);
    }
    fit_cache(job);
    unlock(scheduler);
}

static size_t count_live_tasks(const struct scheduler *scheduler)
{
    uint64_t now = clock_now_ns();
    size_t count = 0;
    for (const struct task_need *need = scheduler->needs; need; need = need->next)
        count += now - CONTAINER_OF(need, struct task, need)->started_ns < STALL_NS;
    return count;
}

static bool callers_have_room(const struct scheduler *scheduler)
{
    return count_live_tasks(scheduler) < 2 * (size_t)scheduler->budget->threads;
}

/* A small view is done before a worker would wake, and busy workers must not hold up `head`. */
static bool should_map_here(const struct job *job)
{
    const struct scheduler *scheduler = job->engine->scheduler;
    bool all_stalled = scheduler->running >= scheduler->budget->threads &&
                       !scheduler->idle_workers && count_live_tasks(scheduler) == 0;
    return (job->map.next_part == 0 || all_stalled) && callers_have_room(scheduler) &&
           has_memory_for(job);
}

static enum status await_blocks(const struct interest *interest, struct error *error)
{
    struct job *job = interest->hold.job;
    struct scheduler *scheduler = job->engine->scheduler;
    uint64_t end = interest->pattern.horizon;
    block_map_forgive(&job->map);
    while (!job_knows_up_to(job, end)) {
        const struct error *failure = block_map_failure(&job->map);
        if (failure) {
            *error = *failure;
            return error_status(error);
        }
        struct task task = {0};
        if (should_map_here(job) && job_claim_range(job, &task)) {
            TRY(run_task(&task, interest->hold, error));
            continue;
        }
        if (!post(job))
            return FAIL(error, ERR_MEMORY, "cannot start a thread");
        if (end - job->map.known_bytes < TASK_BYTES && !list_is_empty(&job->ready)) {
            list_remove(&job->ready);
            list_insert_after(&scheduler->ready, &job->ready);
        }
        TRY(wait_on(scheduler, &job->progress, error));
    }
    return OK;
}

bool scheduler_known_size(struct job *job, uint64_t enough, uint64_t *size)
{
    lock(job->engine->scheduler);
    bool known = job_knows_up_to(job, enough);
    *size = job->map.known_bytes;
    unlock(job->engine->scheduler);
    return known;
}

enum status scheduler_size(struct job_hold hold, uint64_t enough, uint64_t *size,
                           struct error *error)
{
    struct interest sizer = {hold, INTEREST_SIZE, .pattern.horizon = enough};
    lock(hold.job->engine->scheduler);
    add_interest(&sizer);
    enum status status = await_blocks(&sizer, error);
    *size = hold.job->map.known_bytes;
    remove_interest_and_unlock(&sizer);
    return status;
}

enum status scheduler_open(struct job_hold hold, struct interest *reader, struct error *error)
{
    *reader = (struct interest){hold, .kind = INTEREST_READER};
    lock(hold.job->engine->scheduler);
    const struct error *failure = block_map_failure(&hold.job->map);
    bool broken = failure && status_is_lasting(failure->status);
    if (broken)
        *error = *failure;
    else
        add_interest(reader);
    unlock(hold.job->engine->scheduler);
    return broken ? error_status(error) : OK;
}

void scheduler_close(struct interest *reader)
{
    lock(reader->hold.job->engine->scheduler);
    remove_interest_and_unlock(reader);
}

enum status scheduler_begin_read(struct interest *reader, uint64_t offset, uint64_t *end,
                                 struct error *error)
{
    /* Another thread may move the reader elsewhere meanwhile, so the read is an interest too. */
    struct job *job = reader->hold.job;
    struct interest read = {reader->hold, INTEREST_READ, .pattern = {offset, .horizon = *end}};
    const struct scheduler *scheduler = lock(job->engine->scheduler);
    job_note_read(reader, offset, *end,
                  policy_window(scheduler->budget, scheduler->readers, &job->history));
    add_interest(&read);
    enum status status = await_blocks(&read, error);
    *end = MIN(*end, job->map.known_bytes);
    if (status == OK)
        post(job);
    remove_interest_and_unlock(&read);
    return status;
}

static enum status wait_for_room(struct job *job, struct error *error)
{
    struct scheduler *scheduler = job->engine->scheduler;
    bool blocked = !has_memory_for(job);
    scheduler->callers_blocked += blocked;
    enum status status = wait_on(scheduler, &scheduler->room_made, error);
    scheduler->callers_blocked -= blocked;
    if (blocked)
        wake_if_ready(scheduler);
    return status;
}

enum status scheduler_get_text(struct interest *reader, uint64_t offset, struct block_text *text,
                               struct error *error)
{
    struct job *job = reader->hold.job;
    struct scheduler *scheduler = lock(job->engine->scheduler);
    size_t index = block_map_find(&job->map, offset);
    /* Behind a long sequence, the kernel's cache or the pipe has the text. */
    bool streams = reader->pattern.streak > TASK_BYTES;
    *text = (struct block_text){*block_map_block(&job->map, index), NULL,
                                !streams || job_has_reader_before(reader, offset)};
    struct cache_key key = block_text_key(job->id, &text->block);
    enum status status = OK;
    while (status == OK && !text->entry && !(text->entry = cache_find(scheduler->cache, key))) {
        if (block_map_block(&job->map, index)->claimed) {
            status = wait_on(scheduler, &job->progress, error);
        } else if (callers_have_room(scheduler) && has_memory_for(job)) {
            struct task task = {.text = &text->entry};
            job_claim_block(job, index, streams ? 0 : ADVICE_RANDOM, &task);
            status = run_task(&task, reader->hold, error);
        } else {
            status = wait_for_room(job, error);
        }
    }
    unlock(scheduler);
    return status;
}

/* Tasks. */

/* In the order in which they began, which is that of their rows: they then share the most pages. */
static bool may_go_on(const struct scheduler *scheduler, const struct task *task)
{
    for (const struct task_need *older = task->need.next; older; older = older->next) {
        if (CONTAINER_OF(older, struct task, need)->admitting)
            return false;
    }
    return scheduler->running == scheduler->admitting + 1 || needs_fit(scheduler, scheduler->needs);
}

enum status scheduler_admit(struct task *task, struct read_memory declared,
                            struct row_estimate estimate, struct error *error)
{
    struct job *job = task->hold.job;
    struct scheduler *scheduler = lock(job->engine->scheduler);
    struct task_need need = policy_need(declared, estimate, job->taken);
    need.pool = job->id;
    digest_add(&need.pool, (const uint64_t[]){task->part, declared.pool_row}, 2 * sizeof(uint64_t));
    job->expected = need;

    /* While it waits it claims no pages, or two that wait would keep each other out. */
    enum status status = OK;
    while (status == OK) {
        need.next = task->need.next;
        task->need = need;
        if (may_go_on(scheduler, task))
            break;
        task->need.own = declared.own;
        task->need.pinned = 0;
        task->admitting = true;
        scheduler->admitting++;
        status = wait_on(scheduler, &scheduler->room_made, error);
        scheduler->admitting--;
    }
    if (task->admitting)
        pthread_cond_broadcast(&scheduler->room_made);
    task->admitting = false;
    if (status == OK && task->range)
        job_split_range(task, estimate);
    fit_cache(job);
    post(job);
    wake_if_ready(scheduler);
    unlock(scheduler);
    return status;
}

void scheduler_note_taken(struct task *task, struct read_memory taken)
{
    struct job *job = task->hold.job;
    lock(job->engine->scheduler);
    task->kept_bytes = taken.own;
    policy_note_taken(&job->taken, taken);
    fit_cache(job);
    unlock(job->engine->scheduler);
}

static void report_and_unlock(struct job *job)
{
    if (job_has_news(job))
        pthread_cond_broadcast(&job->progress);
    unlock(job->engine->scheduler);
}

enum status scheduler_open_range(struct task *task, const struct buffer *recorded,
                                 struct error *error)
{
    lock(task->hold.job->engine->scheduler);
    bool opened = job_open_range(task, recorded);
    report_and_unlock(task->hold.job);
    return opened ? OK : error_memory(error);
}

enum status scheduler_add_block(struct task *task, const struct block *block,
                                struct span record_entry, uint64_t row, struct error *error)
{
    lock(task->hold.job->engine->scheduler);
    bool added = job_add_block(task, block, record_entry, row);
    report_and_unlock(task->hold.job);
    return added ? OK : error_memory(error);
}

void scheduler_end_block(struct task *task)
{
    struct job *job = task->hold.job;
    lock(job->engine->scheduler);
    job_end_block(task);
    pthread_cond_broadcast(&job->progress);
    unlock(job->engine->scheduler);
}
