#include "shortcuts.h"

#include <poll.h>
#include <sched.h>

#define SMALL_SOURCE_BYTES (64 * KIB)
#define SMALL_TEXT_BYTES (128 * KIB)
/* A small source can still hold endless text, and other lookups in the folder wait meanwhile. */
#define SIZING_LIMIT_NS (2 * MILLISECOND_NS)
#define LINGER_NS ((uint64_t)100 * 1000)

bool shortcut_suits(const struct node *file)
{
    return (file->facts.source_bytes <= SMALL_SOURCE_BYTES && file->kind != NODE_SHEET) ||
           file->kind == NODE_VALUE;
}

bool shortcut_try_size(struct tree *tree, struct node *file, struct request *request,
                       uint64_t *bytes)
{
    *bytes = file->facts.source_bytes;
    if (file->kind == NODE_VALUE || !shortcut_suits(file))
        return file->kind == NODE_VALUE;

    struct waiter brief = waiter_for(SIZING_LIMIT_NS);
    struct error ignored;
    struct content *content = NULL;
    struct waiter *patient = waiter_swap(&brief);
    bool sized = tree_content(tree, file, request, &content, &ignored) == OK &&
                 content_size_up_to(content, SMALL_TEXT_BYTES, bytes, &ignored) == OK &&
                 *bytes < SMALL_TEXT_BYTES;
    waiter_swap(patient);
    content_release(&content);
    return sized;
}

void shortcut_size(struct caller *caller, struct inode *inode)
{
    struct server *server = caller->server;
    uint64_t bytes;
    if (inodes_size(server->inodes, inode).state == SIZE_UNKNOWN &&
        shortcut_try_size(server->tree, inode->node, &caller->request, &bytes) &&
        inodes_set_size(server->inodes, inode, bytes))
        tree_report_sound(server->tree, inode->node);
}

struct storing {
    struct server *server;
    struct inode *inode;
};

/* In one piece, because the kernel takes the end of each for the end of the file. */
static enum status store_pieces(void *context, const struct span *pieces, size_t count,
                                struct error *error)
{
    const struct storing *storing = context;
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append_span(&text, pieces[i]);

    struct fuse_bufvec vector = FUSE_BUFVEC_INIT(text.size);
    vector.buf[0].mem = text.data;
    enum status status = buffer_check(&text, error);
    if (status == OK && text.size == inodes_size(storing->server->inodes, storing->inode).bytes)
        fuse_lowlevel_notify_store(storing->server->session, inode_number(storing->inode), 0,
                                   &vector, 0);
    buffer_release(&text);
    return status;
}

void shortcut_store(struct caller *caller, struct handle *handle)
{
    /* On a later open the pages may be locked by a read, or the kernel may not know the size. */
    struct storing storing = {caller->server, handle->inode};
    if (atomic_exchange(&storing.inode->opened, true))
        return;
    struct inode_size size = inodes_size(caller->server->inodes, storing.inode);
    if (size.state != SIZE_KNOWN || size.bytes == 0 || size.bytes > SMALL_TEXT_BYTES ||
        !shortcut_suits(storing.inode->node))
        return;
    if (reader_read(handle->reader, 0, size.bytes, store_pieces, &storing, &caller->error) != OK)
        caller_report(caller);
}

void shortcut_linger(struct server *server)
{
    if (!server->may_linger || atomic_exchange(&server->lingering, true))
        return;
    struct pollfd device = {.fd = fuse_session_fd(server->session), .events = POLLIN};
    uint64_t end_ns = clock_now_ns() + LINGER_NS;
    while (poll(&device, 1, 0) == 0 && clock_now_ns() < end_ns)
        sched_yield();
    atomic_store(&server->lingering, false);
}
