#include "view/workers.h"

#include <signal.h>
#include <stdlib.h>

static void *work(void *argument)
{
    struct workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    while (!workers->stopping) {
        if (list_is_empty(&workers->jobs)) {
            workers->idle++;
            pthread_cond_wait(&workers->posted, &workers->lock);
            workers->idle--;
            continue;
        }
        struct job *job = CONTAINER_OF(workers->jobs.next, struct job, link);
        list_remove(&job->link);
        list_append(&workers->jobs, &job->link);
        if (!job->run(job))
            workers_withdraw(job);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

enum status workers_init(struct workers *workers, unsigned most, struct error *error)
{
    *workers = (struct workers){.most = most, .threads = calloc(most, sizeof(pthread_t))};
    if (!workers->threads)
        return error_memory(error);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->posted, NULL);
    list_init(&workers->jobs);
    return OK;
}

void workers_release(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->posted);
    pthread_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->started; i++)
        pthread_join(workers->threads[i], NULL);
    pthread_cond_destroy(&workers->posted);
    pthread_mutex_destroy(&workers->lock);
    free(workers->threads);
}

/* Signals are for the program's own threads. */
static void start_thread(struct workers *workers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (pthread_create(&workers->threads[workers->started], NULL, work, workers) == 0)
        workers->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool workers_post(struct workers *workers, struct job *job, bool urgent)
{
    if (urgent) {
        list_remove(&job->link);
        list_insert_after(&workers->jobs, &job->link);
    }
    workers_relist(workers, job);
    if (workers->idle)
        pthread_cond_signal(&workers->posted);
    else if (workers->started < workers->most && !workers->stopping)
        start_thread(workers);
    return workers->started > 0;
}
