/*
 * A write to a pipe allocates small pages and fills them while the reader is locked out. It is
 * several times cheaper to fill a huge page and give the pipe that, with vmsplice(). The reader may
 * pass such a page on and keep it for ever, so none is used twice.
 */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/heap.h"

#define PIPE_BYTES MIB
#define MAPPING_BYTES (2 * HUGE_PAGE_BYTES) /* so it holds one that is aligned */

/* A filter that finds nothing more never writes again, so no SIGPIPE would end it. */
static bool is_unread(struct waiter *waiter)
{
    struct pollfd out = {.fd = STDOUT_FILENO};
    bool closed = poll(&out, 1, 0) > 0 && (out.revents & POLLERR);
    if (closed)
        raise(SIGPIPE);
    CONTAINER_OF(waiter, struct output, waiter)->closed = closed;
    return closed;
}

void output_init(struct output *output)
{
    *output = (struct output){.waiter.gave_up = is_unread};
    if (fcntl(STDOUT_FILENO, F_SETPIPE_SZ, (int)PIPE_BYTES) < 0)
        return;
    void *mapping =
        mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    output->mapping = mapping == MAP_FAILED ? NULL : mapping;
}

void output_release(struct output *output)
{
    if (output->mapping)
        munmap(output->mapping, MAPPING_BYTES);
    output->mapping = NULL;
}

/* Puts a new huge page there. False if the kernel gives small ones, which cost more than write().
 */
static bool renew(uint8_t *page)
{
    if (madvise(page, HUGE_PAGE_BYTES, MADV_DONTNEED) != 0 ||
        madvise(page, HUGE_PAGE_BYTES, MADV_HUGEPAGE) != 0)
        return false;
    *(volatile uint8_t *)page = 0;
    unsigned char present;
    return mincore(page + HUGE_PAGE_BYTES / 2, 1, &present) == 0 && (present & 1);
}

/* Returns how much of `text` the pipe took. A short output is not worth a huge page. */
static size_t give(struct output *output, struct span text)
{
    if (!output->mapping || output->written < HUGE_PAGE_BYTES)
        return 0;
    uint8_t *page = output->mapping + -(uintptr_t)output->mapping % HUGE_PAGE_BYTES;
    size_t at = output->written % HUGE_PAGE_BYTES;
    ssize_t given = -1;
    if (at > 0 || renew(page)) {
        struct iovec copy = {page + at, text.size};
        memcpy(copy.iov_base, text.data, text.size);
        given = vmsplice(STDOUT_FILENO, &copy, 1, 0);
    }
    if (given < 0)
        output_release(output);
    return (size_t)MAX(given, 0);
}

static enum status put(struct output *output, struct span text, struct error *error)
{
    while (text.size > 0) {
        size_t size = MIN(text.size, HUGE_PAGE_BYTES - output->written % HUGE_PAGE_BYTES);
        ssize_t done = (ssize_t)give(output, (struct span){text.data, size});
        if (done == 0)
            done = write(STDOUT_FILENO, text.data, size);
        if (done >= 0) {
            text = (struct span){text.data + done, text.size - (size_t)done};
            output->written += (size_t)done;
        } else if (errno == EAGAIN || errno == EINTR) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else {
            output->failed = true;
            output->closed = errno == EPIPE;
            return error_system(error, errno, "cannot write to standard output");
        }
    }
    return OK;
}

enum status output_write(void *context, const struct span *pieces, size_t count,
                         struct error *error)
{
    for (size_t i = 0; i < count; i++)
        TRY(put(context, pieces[i], error));
    return OK;
}
