#include "amendments.h"

#include <linux/fuse.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <unistd.h>

#define OPCODE_STATX 52 /* older kernel headers lack it */
#define OPCODE_UNUSED 0 /* libfuse answers ENOSYS */

/* What to add to the reply to INIT, while that is the next reply. */
static atomic_uint init_flags;

/* Some builds of 3.18 never answer STATX. Once it is refused, the kernel sends GETATTR. */
static ssize_t read_request(int device, void *buffer, size_t capacity, void *context)
{
    (void)context;
    ssize_t size = read(device, buffer, capacity);
    struct fuse_in_header *header = buffer;
    if (size < (ssize_t)sizeof *header)
        return size;
    if (header->opcode == OPCODE_STATX)
        header->opcode = OPCODE_UNUSED;
    if (header->opcode == FUSE_INIT)
        init_flags = ((const struct fuse_init_in *)(header + 1))->flags & FUSE_PARALLEL_DIROPS;
    return size;
}

/* 3.14 drops our wish for parallel lookups, so one that is stuck would hold up its whole folder. */
static ssize_t write_reply(int device, struct iovec *pieces, int count, void *context)
{
    (void)context;
    unsigned flags = init_flags ? atomic_exchange(&init_flags, 0) : 0;
    if (flags && count == 2)
        ((struct fuse_init_out *)pieces[1].iov_base)->flags |= flags;
    return writev(device, pieces, count);
}

enum status amendments_install(struct fuse_session *session, struct error *error)
{
    static const struct fuse_custom_io io = {.read = read_request, .writev = write_reply};
    int result = fuse_session_custom_io(session, &io, fuse_session_fd(session));
    return result == 0 ? OK : error_system(error, -result, "cannot start a FUSE session");
}
