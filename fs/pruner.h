/* A thread that asks the kernel to forget old inodes, so that memory stays flat on any walk. */
#pragma once

#include "server.h"

MUST_CHECK enum status pruner_start(struct server *server, pthread_t *pruner, struct error *error);

/* Call after the session's loop has ended, and before unmounting. */
void pruner_stop(struct server *server, pthread_t pruner);
