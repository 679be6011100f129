#include "sizes.h"

#include "programs.h"

/* So large that the kernel reads on, until a short read tells it the end. */
#define STREAMED_SIZE ((uint64_t)1 << 60)
/* Not 0, or tar and rsync would copy an empty file without opening it. */
#define BROKEN_SIZE 1
#define FOREVER_SECONDS 1e9
#define STAT_UNIT_BYTES 512

double size_attributes(const struct server *server, const struct node *node,
                       struct node_facts facts, struct inode_size size, struct stat *attributes)
{
    if (size.state == SIZE_BROKEN || size.state == SIZE_STREAMED)
        size.bytes = size.state == SIZE_BROKEN ? BROKEN_SIZE : STREAMED_SIZE;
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

static unsigned traits_of(const struct caller *caller)
{
    return caller->server->size_first || caller->inode->node->is_provisional
               ? 0
               : program_traits(caller->watched.thread);
}

/* As content_size_up_to(). An open file keeps its content, which outlasts the source's name. */
static enum status measure(struct caller *caller, uint64_t enough, uint64_t *bytes)
{
    struct inodes *inodes = caller->server->inodes;
    struct content *own = NULL;
    struct content *open = inodes_use_content(inodes, caller->inode, &own);
    if (!open)
        TRY(caller_content(caller, &own));

    enum status status = content_size_up_to(open ? open : own, enough, bytes, &caller->error);
    content_release(&own);
    if (open)
        inodes_unuse(inodes, caller->inode);
    if (status == OK && *bytes < enough)
        tree_report_sound(caller->server->tree, caller->inode->node);
    return status != OK && open ? caller_fail_open_file(caller) : status;
}

/* The kernel has been told a false size for this inode, so only a new one can be read. */
static enum status start_afresh(struct caller *caller)
{
    inodes_retire(caller->server->inodes, caller->inode);
    return FAIL(&caller->error, ERR_CHANGED, "the source has been mended");
}

static enum status find_size(struct caller *caller, uint64_t enough, struct inode_size *size)
{
    struct inodes *inodes = caller->server->inodes;
    enum status status = measure(caller, enough, &size->bytes);
    if (status == OK && size->bytes >= enough) {
        *size = (struct inode_size){SIZE_UNKNOWN, enough};
        return OK;
    }
    if (status == OK) {
        size->state = SIZE_KNOWN;
        return inodes_set_size(inodes, caller->inode, size->bytes) ? OK : start_afresh(caller);
    }
    if (!tree_is_fault(&caller->error) || !inodes_set_broken(inodes, caller->inode))
        return status;
    size->state = SIZE_BROKEN;
    caller_report(caller);
    return OK;
}

/*
 * The kernel ignores the short read at the end if any attributes came while it was under way. So
 * once a stream has been read from, only the true ones will do.
 */
enum status size_for_stat(struct caller *caller, bool for_seek, struct inode_size *size)
{
    *size = inodes_size(caller->server->inodes, caller->inode);
    if (size->state == SIZE_KNOWN)
        return OK;
    unsigned traits = for_seek || caller->inode->was_read ? 0 : traits_of(caller);
    if ((size->state == SIZE_UNKNOWN && traits & TRAIT_IGNORES_STAT) ||
        (size->state == SIZE_STREAMED && traits & TRAIT_IGNORES_FSTAT))
        return OK;
    bool first_byte_will_do = size->state == SIZE_UNKNOWN && traits & TRAIT_TESTS_EMPTINESS;
    return find_size(caller, first_byte_will_do ? 1 : UINT64_MAX, size);
}

enum status size_refuse_broken(struct caller *caller)
{
    uint64_t bytes;
    TRY(measure(caller, UINT64_MAX, &bytes));
    return start_afresh(caller);
}

/*
 * No reply to OPEN carries a size, but a store past the end of a file lengthens it. The byte is
 * dropped again before anybody can read it: nobody else has this inode yet.
 */
static enum status lengthen(struct caller *caller, uint64_t size)
{
    if (size == 0)
        return OK;
    struct fuse_session *session = caller->server->session;
    fuse_ino_t number = inode_number(caller->inode);
    struct fuse_bufvec last_byte = FUSE_BUFVEC_INIT(1);
    last_byte.buf[0].mem = &(char){'\n'};
    int result = fuse_lowlevel_notify_store(session, number, (off_t)size - 1, &last_byte, 0);
    if (result == 0)
        result = fuse_lowlevel_notify_inval_inode(session, number, (off_t)size - 1, 1);
    if (result == 0 || !caller->watched.fuse) /* once the caller has gone, so may its inode */
        return OK;
    return FAIL(&caller->error, ERR_IO, "the kernel did not take a file's size: %s",
                strerror(-result));
}

struct opening {
    struct caller *caller;
    struct handle *handle;
    bool is_direct;
};

static enum status size_at_first_open(void *context, struct error *error)
{
    const struct opening *opening = context;
    struct caller *caller = opening->caller;
    struct inodes *inodes = caller->server->inodes;
    struct content *content = opening->handle->reader->content;
    if (inodes_size(inodes, caller->inode).state == SIZE_KNOWN)
        return OK;
    if (content->streams && !opening->is_direct && traits_of(caller) & TRAIT_STREAMS) {
        opening->handle->streams = true;
        inodes_set_streamed(inodes, caller->inode);
        return lengthen(caller, STREAMED_SIZE);
    }
    uint64_t bytes;
    TRY(content_size(content, &bytes, error));
    tree_report_sound(caller->server->tree, caller->inode->node);
    TRY(lengthen(caller, bytes));
    return inodes_set_size(inodes, caller->inode, bytes) ? OK : start_afresh(caller);
}

enum status size_for_open(struct caller *caller, struct handle *handle, bool is_direct)
{
    TRY(once_run(&caller->inode->sized, size_at_first_open,
                 &(struct opening){caller, handle, is_direct}, &caller->error));
    /* Only /proc/PID/fd leads to another's stream, and nothing can shorten it for this caller. */
    if (!handle->streams && inodes_size(caller->server->inodes, caller->inode).state != SIZE_KNOWN)
        return FAIL(&caller->error, ERR_CHANGED, "another program is streaming this file");
    return OK;
}
