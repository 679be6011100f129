/* GETATTR, GETXATTR, OPEN, READ and LSEEK. Bytes go through the page cache. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "shortcuts.h"
#include "sizes.h"

static enum status reply_attributes(struct caller *caller, bool for_seek)
{
    struct server *server = caller->server;
    const struct node *node = caller->inode->node;
    struct inode_size size;
    TRY(size_for_stat(caller, for_seek, &size));
    struct stat attributes;
    double timeout =
        size_attributes(server, node, tree_facts(server->tree, node), size, &attributes);
    fuse_req_t fuse = caller_take(caller);
    if (fuse)
        fuse_reply_attr(fuse, &attributes, timeout);
    return OK;
}

void serve_getattr(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file)
{
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, reply_attributes(&caller, file != NULL));
}

static void reply_acl(fuse_req_t fuse, const struct acl *acl, size_t room)
{
    if (acl->count == 0)
        fuse_reply_err(fuse, server_of(fuse)->shared ? ENODATA : ENOSYS);
    else if (room == 0)
        fuse_reply_xattr(fuse, acl_bytes(acl));
    else if (room < acl_bytes(acl))
        fuse_reply_err(fuse, ERANGE);
    else
        fuse_reply_buf(fuse, (const char *)acl, acl_bytes(acl));
}

/* The kernel checks the mode before it asks us, and would refuse those whom only an ACL lets in. */
void serve_getxattr(fuse_req_t fuse, fuse_ino_t number, const char *name, size_t size)
{
    struct caller caller;
    caller_begin_as_ourselves(&caller, fuse, number);
    struct acl acl;
    acl.count = 0;
    if (caller.server->shared && strcmp(name, ACL_ATTRIBUTE) == 0)
        tree_acl(caller.server->tree, caller.inode->node, &acl);
    if (caller_take(&caller))
        reply_acl(fuse, &acl, size);
    caller_end(&caller, OK);
}

static enum status open_file(struct caller *caller, struct fuse_file_info *file)
{
    struct server *server = caller->server;
    struct inode *inode = caller->inode;
    if (inodes_size(server->inodes, inode).state == SIZE_BROKEN)
        return size_refuse_broken(caller);

    struct content *offered;
    TRY(caller_content(caller, &offered));
    struct content *content = inodes_use_content(server->inodes, inode, &offered);
    content_release(&offered);
    if (!content)
        return FAIL(&caller->error, ERR_CHANGED, "a fault has just been found");

    struct handle *handle;
    TRY(handle_new(server, inode, &handle, &caller->error));
    enum status status = content_open(content, &handle->reader, &caller->error);
    if (status == OK)
        status = size_for_open(caller, handle, file->flags & O_DIRECT);
    file->keep_cache = true;
    if (status == OK) {
        lookahead_note_open(server->lookahead, inode->node);
        shortcut_store(caller, handle);
        handle_reply(server, caller_take(caller), handle, file);
    } else {
        handle_release(server, handle);
    }
    return status;
}

void serve_open(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file)
{
    /* The mount is read-only, but root can remount it. */
    if ((file->flags & O_ACCMODE) != O_RDONLY) {
        fuse_reply_err(fuse, EROFS);
        return;
    }
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, open_file(&caller, file));
    shortcut_linger(caller.server);
}

struct file_read {
    struct caller caller;
    uint64_t offset;
    size_t size;
    bool replied;
};

/* The kernel takes a short read for the end of the file, and from then on so must lookups. */
static enum status set_end(struct caller *caller, uint64_t end)
{
    if (!inodes_set_size(caller->server->inodes, caller->inode, end))
        return FAIL(&caller->error, ERR_CHANGED,
                    "%s: the text ends at byte %" PRIu64 ", unlike before",
                    node_origin(caller->inode->node)->detail, end);
    return OK;
}

static enum status reply_pieces(void *context, const struct span *pieces, size_t count,
                                struct error *error)
{
    (void)error;
    struct file_read *read = context;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += pieces[i].size;
    if (total == 0)
        return OK;
    if (total < read->size)
        TRY(set_end(&read->caller, read->offset + total));

    struct iovec vector[MOST_PIECES];
    for (size_t i = 0; i < count; i++)
        vector[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
    read->replied = true;
    fuse_req_t fuse = caller_take(&read->caller);
    if (fuse)
        fuse_reply_iov(fuse, vector, (int)count);
    return OK;
}

/*
 * In a stream, an empty reply to read-ahead that starts past the end would pass for the end. So
 * that request fails, which no program sees, and the one that holds the end tells it.
 */
static enum status read_file(struct file_read *read, const struct handle *handle)
{
    struct caller *caller = &read->caller;
    caller->inode->was_read = true;
    TRY(reader_read(handle->reader, read->offset, read->size, reply_pieces, read, &caller->error));
    if (read->replied)
        return OK;

    uint64_t end;
    TRY(content_size(handle->reader->content, &end, &caller->error));
    TRY(set_end(caller, end));
    fuse_req_t fuse = caller_take(caller);
    if (fuse)
        fuse_reply_err(fuse, handle->streams && read->offset > end ? EIO : 0);
    return OK;
}

void serve_read(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                struct fuse_file_info *file)
{
    struct handle *handle = handle_retain(file);
    struct file_read read;
    caller_begin_as_ourselves(&read.caller, fuse, number);
    read.offset = (uint64_t)offset;
    read.size = size;
    read.replied = false;
    enum status status = read_file(&read, handle);
    caller_end(&read.caller, status == OK ? OK : caller_fail_open_file(&read.caller));
    handle_release(read.caller.server, handle);
}

/*
 * Only SEEK_DATA and SEEK_HOLE come here. grep compares the answer with the size that it was
 * given, and would take a stream for a sparse file, and so for binary.
 */
void serve_lseek(fuse_req_t fuse, fuse_ino_t number, off_t offset, int whence,
                 struct fuse_file_info *file)
{
    struct server *server = server_of(fuse);
    struct handle *handle = handle_retain(file);
    off_t size = (off_t)inodes_size(server->inodes, inodes_get(server->inodes, number)).bytes;
    if (handle->streams)
        fuse_reply_err(fuse, EINVAL);
    else if (offset < 0 || offset >= size)
        fuse_reply_err(fuse, ENXIO);
    else
        fuse_reply_lseek(fuse, whence == SEEK_DATA ? offset : size);
    handle_release(server, handle);
}
