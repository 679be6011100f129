/* Starting threads. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* The new thread blocks every signal, so that they all reach the program's main thread. */
MUST_CHECK enum status thread_start(pthread_t *thread, void *(*run)(void *context), void *context,
                                    struct error *error);
