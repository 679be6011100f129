/* GETATTR, OPEN and READ: sizes that are exact but late, and bytes through the page cache. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "caller.h"
#include "shortcuts.h"

/* So large that the kernel reads on without asking. No stat() shows it: it is never trusted. */
#define UNKNOWN_SIZE ((uint64_t)1 << 60)
/* Not 0, or tar and rsync would copy an empty file without opening it. */
#define BROKEN_SIZE 1
#define FOREVER_SECONDS 1e9
#define STAT_UNIT_BYTES 512
#define FEW_PIECES 16

double server_attributes(const struct server *server, const struct node *node,
                         struct node_facts facts, struct inode_size size, struct stat *attributes)
{
    if (size.state != SIZE_KNOWN)
        size.bytes = size.state == SIZE_BROKEN ? BROKEN_SIZE : UNKNOWN_SIZE;
    *attributes = (struct stat){
        .st_ino = inode_serial(node),
        .st_mode = facts.mode,
        .st_nlink = 1, /* for a folder: find must not infer how many folders it holds */
        .st_uid = facts.owner,
        .st_gid = facts.group,
        .st_size = (off_t)size.bytes,
        .st_blocks = (blkcnt_t)((size.bytes + STAT_UNIT_BYTES - 1) / STAT_UNIT_BYTES),
        .st_atim = facts.modified,
        .st_mtim = facts.modified,
        .st_ctim = facts.modified,
    };
    if (!node_is_file(node))
        return server_folder_timeout(server);
    return size.state == SIZE_KNOWN ? FOREVER_SECONDS : 0;
}

static enum status new_content(struct caller *caller, const struct inode *inode,
                               struct content **content)
{
    TRY(caller_identify(caller));
    return tree_content(caller->server->tree, inode->node, &caller->request, content,
                        &caller->error);
}

/* A file that is already open cannot be looked up again, so a change is a plain failure. */
static enum status fail_open_file(struct error *error)
{
    if (error->status == ERR_CHANGED)
        error->status = ERR_IO;
    return error->status;
}

/* An open file keeps its content, which outlasts the source's name. */
static enum status measure(struct caller *caller, struct inode *inode, uint64_t *bytes)
{
    struct inodes *inodes = caller->server->inodes;
    struct content *own = NULL;
    struct content *open = inodes_use_content(inodes, inode, &own);
    if (!open)
        TRY(new_content(caller, inode, &own));

    enum status status = content_size(open ? open : own, bytes, &caller->error);
    content_release(&own);
    if (open)
        inodes_unuse(inodes, inode);
    if (status == OK)
        tree_report_sound(caller->server->tree, inode->node);
    return status != OK && open ? fail_open_file(&caller->error) : status;
}

/* The kernel has been told a false size for this inode, so only a new one can be read. */
static enum status start_afresh(struct caller *caller, struct inode *inode)
{
    inodes_retire(caller->server->inodes, inode);
    return FAIL(&caller->error, ERR_CHANGED, "the source has been mended");
}

static enum status find_size(struct caller *caller, struct inode *inode, struct inode_size *size)
{
    struct inodes *inodes = caller->server->inodes;
    enum status status = measure(caller, inode, &size->bytes);
    if (status == OK) {
        size->state = SIZE_KNOWN;
        return inodes_set_size(inodes, inode, size->bytes) ? OK : start_afresh(caller, inode);
    }
    if (!tree_is_fault(&caller->error) || !inodes_set_broken(inodes, inode))
        return status;
    size->state = SIZE_BROKEN;
    caller_report(caller);
    return OK;
}

static enum status reply_attributes(struct caller *caller, struct inode *inode)
{
    struct server *server = caller->server;
    struct inode_size size = inodes_size(server->inodes, inode);
    if (size.state != SIZE_KNOWN) {
        file_end_begin_call(&inode->end);
        enum status status = find_size(caller, inode, &size);
        if (status == OK)
            file_end_note_told(&inode->end);
        file_end_finish_call(&inode->end);
        TRY(status);
    }
    struct stat attributes;
    double timeout = server_attributes(server, inode->node, tree_facts(server->tree, inode->node),
                                       size, &attributes);
    fuse_reply_attr(caller->fuse, &attributes, timeout);
    return OK;
}

void serve_getattr(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file)
{
    (void)file;
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, reply_attributes(&caller, caller.inode));
}

/* The kernel checks the mode before it asks us, and would refuse those whom only an ACL lets in. */
void serve_getxattr(fuse_req_t fuse, fuse_ino_t number, const char *name, size_t size)
{
    struct server *server = server_of(fuse);
    struct acl acl;
    acl.count = 0;
    if (server->shared && strcmp(name, ACL_ATTRIBUTE) == 0)
        tree_acl(server->tree, inodes_get(server->inodes, number)->node, &acl);

    if (acl.count == 0)
        fuse_reply_err(fuse, server->shared ? ENODATA : ENOSYS);
    else if (size == 0)
        fuse_reply_xattr(fuse, acl_bytes(&acl));
    else if (size < acl_bytes(&acl))
        fuse_reply_err(fuse, ERANGE);
    else
        fuse_reply_buf(fuse, (const char *)&acl, acl_bytes(&acl));
}

static enum status open_file(struct caller *caller, struct inode *inode,
                             struct fuse_file_info *file)
{
    struct server *server = caller->server;
    if (inodes_size(server->inodes, inode).state == SIZE_BROKEN) {
        uint64_t bytes;
        TRY(measure(caller, inode, &bytes));
        return start_afresh(caller, inode);
    }

    struct content *offered;
    TRY(new_content(caller, inode, &offered));
    struct content *content = inodes_use_content(server->inodes, inode, &offered);
    content_release(&offered);
    if (!content)
        return FAIL(&caller->error, ERR_CHANGED, "a fault has just been found");

    struct handle *handle;
    TRY(handle_new(server, inode, &handle, &caller->error));
    enum status status = content_open(content, &handle->reader, &caller->error);
    file->keep_cache = true;
    if (status == OK) {
        lookahead_note_open(server->lookahead, inode->node);
        shortcut_store(caller, handle);
        handle_reply(caller->fuse, handle, file);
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
    caller_end(&caller, open_file(&caller, caller.inode, file));
    shortcut_linger(caller.server);
}

struct reading {
    struct caller caller;
    uint64_t offset;
    size_t size;
    bool direct; /* O_DIRECT, from which the kernel learns nothing */
    bool replied;
};

/* The kernel takes a short read for the end of the file, and from then on so must lookups. */
static enum status set_end(struct reading *reading, uint64_t end, struct error *error)
{
    if (!inodes_set_size(reading->caller.server->inodes, reading->caller.inode, end))
        return FAIL(error, ERR_IO, "%s: the text ends at byte %" PRIu64 ", unlike before",
                    node_origin(reading->caller.inode->node)->detail, end);
    return OK;
}

static void reply_bytes(struct reading *reading, const struct iovec *vector, size_t count,
                        bool tells_end)
{
    struct file_end *end = &reading->caller.inode->end;
    tells_end &= !reading->direct;
    reading->replied = true;
    if (tells_end && !file_end_may_tell(end)) {
        fuse_reply_err(reading->caller.fuse, EIO);
        return;
    }
    fuse_reply_iov(reading->caller.fuse, vector, (int)count);
    if (tells_end)
        file_end_note_told(end);
}

static enum status reply_pieces(void *context, const struct span *pieces, size_t count,
                                struct error *error)
{
    struct reading *reading = context;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += pieces[i].size;
    if (total == 0)
        return OK;
    if (total < reading->size)
        TRY(set_end(reading, reading->offset + total, error));

    /* One writev() takes only so many pieces, and libfuse adds its own. */
    struct buffer joined = {0};
    struct iovec vector[FEW_PIECES];
    size_t used = MIN(count, FEW_PIECES - 1);
    for (size_t i = 0; i < used; i++)
        vector[i] = (struct iovec){(void *)pieces[i].data, pieces[i].size};
    for (size_t i = used; i < count; i++)
        buffer_append_span(&joined, pieces[i]);
    if (joined.size > 0)
        vector[used++] = (struct iovec){joined.data, joined.size};

    enum status status = buffer_check(&joined, error);
    if (status == OK)
        reply_bytes(reading, vector, used, total < reading->size);
    buffer_release(&joined);
    return status;
}

static enum status read_file(struct reading *reading, struct reader *reader)
{
    struct caller *caller = &reading->caller;
    TRY(reader_read(reader, reading->offset, reading->size, reply_pieces, reading, &caller->error));
    if (reading->replied)
        return OK;

    uint64_t end;
    TRY(content_size(reader->content, &end, &caller->error));
    TRY(set_end(reading, end, &caller->error));
    if (reading->offset > end && !reading->direct)
        file_end_wait_to_mislead(&reading->caller.inode->end);
    reply_bytes(reading, &(struct iovec){0}, 0, reading->offset == end);
    return OK;
}

void serve_read(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                struct fuse_file_info *file)
{
    struct handle *handle = handle_of(file);
    atomic_fetch_add(&handle->references, 1);
    struct inode *inode = handle->inode;
    file_end_begin_call(&inode->end);

    struct reading reading;
    caller_begin(&reading.caller, fuse, number);
    reading.offset = (uint64_t)offset;
    reading.size = size;
    reading.direct = file->flags & O_DIRECT;
    reading.replied = false;
    enum status status = read_file(&reading, handle->reader);
    caller_end(&reading.caller, status == OK ? OK : fail_open_file(&reading.caller.error));

    file_end_finish_call(&inode->end);
    handle_release(reading.caller.server, handle);
}
