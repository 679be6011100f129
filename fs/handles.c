#include <stdlib.h>

#include "shortcuts.h"

enum status handle_new(struct server *server, struct inode *inode, struct handle **handle,
                       struct error *error)
{
    struct handle *made = calloc(1, sizeof *made);
    if (!made) {
        inodes_unuse(server->inodes, inode);
        return error_memory(error);
    }
    atomic_init(&made->references, 1);
    made->inode = inode;
    pthread_mutex_lock(&server->lock);
    list_append(&server->handles, &made->link);
    pthread_mutex_unlock(&server->lock);
    *handle = made;
    return OK;
}

void handle_reply(struct server *server, fuse_req_t fuse, struct handle *handle,
                  struct fuse_file_info *file)
{
    file->fh = (uintptr_t)handle;
    /* The kernel orders this before any use of the handle, but a race detector cannot see that. */
    atomic_store(&handle->references, 1);
    if (!fuse || fuse_reply_open(fuse, file) != 0)
        handle_release(server, handle);
}

static struct handle *handle_of(const struct fuse_file_info *file)
{
    return (struct handle *)(uintptr_t)file->fh; // NOLINT(performance-no-int-to-ptr)
}

struct handle *handle_retain(const struct fuse_file_info *file)
{
    struct handle *handle = handle_of(file);
    atomic_fetch_add(&handle->references, 1);
    return handle;
}

void handle_release(struct server *server, struct handle *handle)
{
    if (atomic_fetch_sub(&handle->references, 1) > 1)
        return;
    pthread_mutex_lock(&server->lock);
    list_remove(&handle->link);
    pthread_mutex_unlock(&server->lock);
    reader_close(&handle->reader);
    buffer_release(&handle->entries);
    inodes_unuse(server->inodes, handle->inode);
    free(handle);
}

void handles_release_all(struct server *server)
{
    for (struct link *link = server->handles.next, *next; link != &server->handles; link = next) {
        next = link->next;
        handle_release(server, CONTAINER_OF(link, struct handle, link));
    }
}

void serve_release(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file)
{
    /* The answer goes first, since closing a source can hang. */
    (void)number;
    struct server *server = server_of(fuse);
    fuse_reply_err(fuse, 0);
    handle_release(server, handle_of(file));
    shortcut_linger(server);
}
