#include "stop.h"

#include <signal.h>

static struct server *_Atomic running;

static void on_signal(int number)
{
    (void)number;
    struct server *server = atomic_load(&running);
    if (!server)
        return;
    watchdog_ask_to_stop(&server->watchdog); // NOLINT(bugprone-signal-handler): it is safe
    if (!atomic_load(&server->pruning))
        fuse_session_exit(server->session); // NOLINT(bugprone-signal-handler): it sets a flag
}

void stop_on_signals(struct server *server)
{
    atomic_store(&running, server);

    /* Without SA_RESTART, as the loop looks at its flag only when it is interrupted. */
    const struct sigaction stop = {.sa_handler = on_signal};
    struct sigaction hangup;
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);
}

void stop_if_asked(struct server *server)
{
    if (atomic_load(&server->watchdog.stopping))
        kill(server->process, SIGTERM);
}
