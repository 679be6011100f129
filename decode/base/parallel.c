#include "base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "base/waiter.h"

struct loop {
    parallel_fn *body;
    void *context;
    atomic_size_t next;
    atomic_size_t end; /* the count, or the lowest index that has failed; lowered under the lock */
    atomic_bool cancelled;
    pthread_mutex_t lock;
    pthread_cond_t helper_ended;
    unsigned helpers_ended;
    struct error *error;
};

struct loop_helper {
    struct waiter waiter;
    struct loop *loop;
    pthread_t thread;
    unsigned number;
};

void *parallel_states(unsigned threads, size_t size)
{
    void *states = aligned_alloc(PARALLEL_LINE_BYTES, threads * size);
    return states ? memset(states, 0, threads * size) : NULL;
}

static void take_turns(struct loop *loop, unsigned thread)
{
    for (size_t index; (index = loop->next++) < loop->end;) {
        struct error error;
        if (waiter_check(&error) == OK && loop->body(loop->context, index, thread, &error) == OK)
            continue;
        pthread_mutex_lock(&loop->lock);
        if (index < loop->end) {
            loop->end = index;
            *loop->error = error;
        }
        pthread_mutex_unlock(&loop->lock);
    }
}

static bool is_cancelled(struct waiter *waiter)
{
    return CONTAINER_OF(waiter, struct loop_helper, waiter)->loop->cancelled;
}

static void *help(void *context)
{
    struct loop_helper *helper = context;
    struct loop *loop = helper->loop;
    waiter_swap(&helper->waiter);
    take_turns(loop, helper->number);
    pthread_mutex_lock(&loop->lock);
    loop->helpers_ended++;
    pthread_cond_signal(&loop->helper_ended);
    pthread_mutex_unlock(&loop->lock);
    return NULL;
}

enum status parallel_for(size_t count, unsigned threads, parallel_fn *body, void *context,
                         struct error *error)
{
    struct loop loop = {.body = body,
                        .context = context,
                        .end = count,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .helper_ended = PTHREAD_COND_INITIALIZER,
                        .error = error};
    /* Without memory or threads, the loop just has fewer helpers. */
    size_t wanted = MAX(MIN(threads, count), 1) - 1;
    struct loop_helper *helpers = wanted ? calloc(wanted, sizeof *helpers) : NULL;
    struct error ignored;
    unsigned started = 0;
    for (; helpers && started < wanted; started++) {
        struct loop_helper *helper = &helpers[started];
        *helper = (struct loop_helper){{.gave_up = is_cancelled}, &loop, .number = started + 1};
        if (thread_start(&helper->thread, help, helper, &ignored) != OK)
            break;
    }
    take_turns(&loop, 0);

    pthread_mutex_lock(&loop.lock);
    while (loop.helpers_ended < started && !loop.cancelled)
        loop.cancelled = waiter_wait(&loop.helper_ended, &loop.lock, &ignored) != OK;
    pthread_mutex_unlock(&loop.lock);
    for (unsigned i = 0; i < started; i++)
        pthread_join(helpers[i].thread, NULL);
    free(helpers);
    return loop.end < count ? error_status(error) : OK;
}
