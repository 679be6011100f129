#include "base/thread.h"

#include <signal.h>

enum status thread_start(pthread_t *thread, void *(*run)(void *context), void *context,
                         struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code == 0 ? OK : error_system(error, code, "cannot start a thread");
}
