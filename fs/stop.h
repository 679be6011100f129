/*
 * Ending the mount on SIGTERM, SIGINT or SIGHUP. libfuse's own handlers will not do: its loop drops
 * a request as it ends, and if that is a lookup whose folder the pruner waits for, neither returns.
 */
#pragma once

#include "server.h"

/* With NULL, the signals do nothing from now on. */
void stop_on_signals(struct server *server);

/* For the pruner to call when it is no longer `pruning`. */
void stop_if_asked(struct server *server);
