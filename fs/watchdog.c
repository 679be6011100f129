#include "watchdog.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "base/thread.h"
#include "base/waiter.h"
#include "mount_point.h"

/* How long the other threads have, after a signal, to end the mount in good order. */
#define GRACE_NS (120 * MILLISECOND_NS)

#define SIGNAL_BIT(signal) ((uint64_t)1 << ((signal)-1))
/* The kernel turns any fatal signal into SIGKILL. The others ask a program to stop. */
#define STOP_SIGNALS                                                                               \
    (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGQUIT) |        \
     SIGNAL_BIT(SIGHUP))

static uint64_t mask_in(const char *line, const char *key)
{
    size_t key_size = strlen(key);
    return strncmp(line, key, key_size) == 0 ? strtoull(line + key_size, NULL, 16) : 0;
}

/*
 * FUSE's own interrupts will not do: any signal sends one, programs do not expect EINTR from
 * stat() or read(), and none comes for the kernel's read-ahead.
 */
static bool is_being_stopped(pid_t thread)
{
    if (kill(thread, 0) != 0 && errno == ESRCH)
        return true;
    char path[sizeof "/proc/2147483647/status"];
    snprintf(path, sizeof path, "/proc/%d/status", thread);
    FILE *status = fopen(path, "re");
    if (!status)
        return false;

    bool exited = false;
    uint64_t pending = 0;
    uint64_t blocked = 0;
    for (char line[128]; fgets(line, sizeof line, status);) {
        exited |= strncmp(line, "State:\tZ", strlen("State:\tZ")) == 0;
        pending |= mask_in(line, "SigPnd:") | mask_in(line, "ShdPnd:");
        blocked |= mask_in(line, "SigBlk:");
    }
    fclose(status);
    return exited || (pending & ~blocked & STOP_SIGNALS);
}

/* A request that has come since the last round is spared, so a quick one costs no look at /proc. */
static void answer_for_the_stopped(struct watchdog *watchdog)
{
    bool ending = watchdog->stopping || fuse_session_exited(watchdog->session);
    LIST_FOR_EACH (link, &watchdog->requests) {
        struct watched_request *request = CONTAINER_OF(link, struct watched_request, link);
        bool unwanted = ending || (request->is_old && request->fuse && request->thread &&
                                   is_being_stopped(request->thread));
        fuse_req_t fuse = unwanted ? watched_request_take(request) : NULL;
        if (fuse)
            fuse_reply_err(fuse, ending ? ENOTCONN : EINTR);
        request->is_old = true;
    }
}

/* With the bare system call, since a sanitizer's _exit() reports the threads that are left. */
static void end_process(const struct watchdog *watchdog)
{
    struct error error;
    bool failed = !watchdog->unmounted && mount_point_detach(watchdog->mount_point, &error) != OK;
    if (failed)
        log_line("%s", error.text);
    syscall(SYS_exit_group, failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void *watch(void *context)
{
    struct watchdog *watchdog = context;
    uint64_t deadline_ns = UINT64_MAX;
    pthread_mutex_lock(&watchdog->lock);
    while (!watchdog->dismissed) {
        if (!list_is_empty(&watchdog->requests))
            answer_for_the_stopped(watchdog);
        uint64_t now = clock_now_ns();
        if (watchdog->stopping)
            deadline_ns = MIN(deadline_ns, now + GRACE_NS);
        if (now >= deadline_ns)
            end_process(watchdog);
        pthread_mutex_unlock(&watchdog->lock);
        const struct timespec next_round = timespec_of(now + WAITER_POLL_NS);
        sem_clockwait(&watchdog->alarm, CLOCK_MONOTONIC, &next_round);
        pthread_mutex_lock(&watchdog->lock);

        /* An idle mount uses no CPU. */
        watchdog->asleep =
            list_is_empty(&watchdog->requests) && !watchdog->stopping && !watchdog->dismissed;
        if (watchdog->asleep) {
            pthread_mutex_unlock(&watchdog->lock);
            sem_wait(&watchdog->alarm);
            pthread_mutex_lock(&watchdog->lock);
        }
    }
    pthread_mutex_unlock(&watchdog->lock);
    return NULL;
}

void watchdog_init(struct watchdog *watchdog, struct fuse_session *session, const char *mount_point)
{
    *watchdog = (struct watchdog){
        .session = session, .mount_point = mount_point, .lock = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&watchdog->alarm, 0, 0);
    list_init(&watchdog->requests);
}

enum status watchdog_start(struct watchdog *watchdog, struct error *error)
{
    TRY(thread_start(&watchdog->thread, watch, watchdog, error));
    watchdog->started = true;
    return OK;
}

void watchdog_release(struct watchdog *watchdog)
{
    if (!watchdog->started)
        return;
    pthread_mutex_lock(&watchdog->lock);
    watchdog->dismissed = true;
    pthread_mutex_unlock(&watchdog->lock);
    sem_post(&watchdog->alarm);
    pthread_join(watchdog->thread, NULL);
}

void watchdog_watch(struct watchdog *watchdog, struct watched_request *request, fuse_req_t fuse)
{
    *request = (struct watched_request){.fuse = fuse, .thread = fuse_req_ctx(fuse)->pid};
    pthread_mutex_lock(&watchdog->lock);
    list_append(&watchdog->requests, &request->link);
    if (watchdog->asleep)
        sem_post(&watchdog->alarm);
    watchdog->asleep = false;
    pthread_mutex_unlock(&watchdog->lock);
}

void watchdog_forget(struct watchdog *watchdog, struct watched_request *request)
{
    pthread_mutex_lock(&watchdog->lock);
    list_remove(&request->link);
    pthread_mutex_unlock(&watchdog->lock);
}

void watchdog_ask_to_stop(struct watchdog *watchdog)
{
    watchdog->stopping = true;
    sem_post(&watchdog->alarm);
}
