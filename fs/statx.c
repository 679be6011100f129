#include "statx.h"

#if FUSE_VERSION >= FUSE_MAKE_VERSION(3, 18)

#include <linux/fuse.h>
#include <sys/uio.h>
#include <unistd.h>

#define OPCODE_STATX 52 /* older kernel headers lack it */
#define OPCODE_UNUSED 0 /* libfuse answers ENOSYS */

static ssize_t read_request(int device, void *buffer, size_t capacity, void *context)
{
    (void)context;
    ssize_t size = read(device, buffer, capacity);
    struct fuse_in_header *header = buffer;
    if (size >= (ssize_t)sizeof *header && header->opcode == OPCODE_STATX)
        header->opcode = OPCODE_UNUSED;
    return size;
}

static ssize_t write_reply(int device, struct iovec *pieces, int count, void *context)
{
    (void)context;
    return writev(device, pieces, count);
}

enum status statx_refuse(struct fuse_session *session, struct error *error)
{
    static const struct fuse_custom_io io = {.read = read_request, .writev = write_reply};
    int result = fuse_session_custom_io(session, &io, fuse_session_fd(session));
    return result == 0 ? OK : error_system(error, -result, "cannot start a FUSE session");
}

#else

enum status statx_refuse(struct fuse_session *session, struct error *error)
{
    (void)session;
    (void)error;
    return OK;
}

#endif
