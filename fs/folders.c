/* LOOKUP, READLINK, FORGET and the calls that list a folder. */

#include "shortcuts.h"
#include "sizes.h"

/* What libfuse itself sends. The true one would cost a lookup of every entry. */
#define UNKNOWN_SERIAL 0xffffffff

static enum status reply_entry(struct caller *caller, struct inode *parent, struct node *node)
{
    struct server *server = caller->server;
    struct inode *inode = inodes_remember(server->inodes, parent, node);
    if (!inode)
        return error_memory(&caller->error);

    shortcut_size(caller, inode);

    /* A view is looked up on every use, so that a changed source shows at once. */
    struct inode_size size = inodes_size(server->inodes, inode);
    bool is_trusted = size.state == SIZE_KNOWN && (!node_is_file(node) || node->kind == NODE_VALUE);
    struct fuse_entry_param entry = {.ino = inode_number(inode)};
    entry.entry_timeout = is_trusted ? server_folder_timeout(server) : 0;
    entry.attr_timeout = size_attributes(server, node, node->facts, size, &entry.attr);
    fuse_req_t fuse = caller_take(caller);
    if (!fuse || fuse_reply_entry(fuse, &entry) != 0)
        inodes_forget(server->inodes, inode, 1);
    return OK;
}

/* ENOENT cannot say what is wrong with a step, so the log does. */
static void log_mistake(struct caller *caller, const struct node *step, const char *name)
{
    struct buffer path = {0};
    node_append_path(step, &path);
    if (buffer_string(&path))
        error_prefix(&caller->error, "%s/%s", buffer_string(&path), name);
    buffer_release(&path);
    tree_report(caller->server->tree, step, &caller->error);
}

static enum status look_up(struct caller *caller, struct inode *parent, const char *name)
{
    if (caller_is_us(caller))
        return FAIL(&caller->error, ERR_NOT_FOUND, "the mount is not part of its own source");
    TRY(caller_identify(caller));

    struct node *node = NULL;
    enum status status = tree_lookup(caller->server->tree, parent->node, name, &caller->request,
                                     &node, &caller->error);
    if (status == OK)
        status = reply_entry(caller, parent, node);
    else if (status == ERR_NOT_FOUND && parent->node->kind == NODE_STEP_TABLE &&
             strncmp(name, "table.", strlen("table.")) == 0)
        log_mistake(caller, parent->node, name);
    node_release(&node);
    return status;
}

void serve_lookup(fuse_req_t fuse, fuse_ino_t parent, const char *name)
{
    struct caller caller;
    caller_begin(&caller, fuse, parent);
    caller_end(&caller, look_up(&caller, caller.inode, name));
    shortcut_linger(caller.server);
}

void serve_readlink(fuse_req_t fuse, fuse_ino_t number)
{
    fuse_reply_readlink(fuse, inodes_get(server_of(fuse)->inodes, number)->node->detail);
}

void serve_forget(fuse_req_t fuse, fuse_ino_t number, uint64_t lookups)
{
    struct inodes *inodes = server_of(fuse)->inodes;
    inodes_forget(inodes, inodes_get(inodes, number), lookups);
    fuse_reply_none(fuse);
}

struct folder_entries {
    struct buffer *entries;
    const struct list_page *page; /* NULL if an entry's offset is its place in `entries` */
};

/* In a folder that is listed a page at a time, the offsets after those of . and .. are places. */
#define DOT_ENTRIES 2
#define LEAST_ENTRY_BYTES 40

static bool is_paged(const struct handle *handle)
{
    return handle->inode->node->kind == NODE_VALUES;
}

/* libfuse has no use for the request here, which may have been answered already. */
static enum status add_entry(void *context, const char *name, mode_t type, struct error *error)
{
    const struct folder_entries *filling = context;
    struct buffer *entries = filling->entries;
    size_t size = fuse_add_direntry(NULL, NULL, 0, name, NULL, 0);
    uint8_t *end = buffer_reserve(entries, size);
    if (!end)
        return error_memory(error);

    struct stat facts = {.st_ino = UNKNOWN_SERIAL, .st_mode = type};
    entries->size += size;
    uint64_t offset = !filling->page   ? entries->size
                      : name[0] == '.' ? strlen(name)
                                       : DOT_ENTRIES + filling->page->place;
    fuse_add_direntry(NULL, (char *)end, size, name, &facts, (off_t)offset);
    return OK;
}

static enum status fill(struct caller *caller, struct handle *handle)
{
    struct folder_entries filling = {&handle->entries, NULL};
    buffer_release(&handle->entries);
    TRY(add_entry(&filling, ".", S_IFDIR, &caller->error));
    TRY(add_entry(&filling, "..", S_IFDIR, &caller->error));
    if (caller_is_us(caller))
        return OK;
    TRY(caller_identify(caller));
    return tree_list(caller->server->tree, handle->inode->node, &caller->request, add_entry,
                     &filling, &caller->error);
}

static enum status fill_page(struct caller *caller, const struct handle *handle, size_t offset,
                             size_t size, struct buffer *entries)
{
    struct list_page page = {offset - MIN(offset, DOT_ENTRIES), size / LEAST_ENTRY_BYTES + 1};
    struct folder_entries filling = {entries, &page};
    for (size_t dots = offset; dots < DOT_ENTRIES; dots++)
        TRY(add_entry(&filling, dots ? ".." : ".", S_IFDIR, &caller->error));
    if (caller_is_us(caller))
        return OK;
    TRY(caller_identify(caller));
    caller->request.page = &page;
    enum status status = tree_list(caller->server->tree, handle->inode->node, &caller->request,
                                   add_entry, &filling, &caller->error);
    caller->request.page = NULL;
    return status;
}

static enum status read_page(struct caller *caller, const struct handle *handle, size_t offset,
                             size_t size)
{
    struct buffer entries = {0};
    enum status status = fill_page(caller, handle, offset, size, &entries);
    fuse_req_t fuse = status == OK ? caller_take(caller) : NULL;
    if (fuse)
        fuse_reply_buf(fuse, (const char *)entries.data, MIN(size, entries.size));
    buffer_release(&entries);
    return status;
}

/* The listing is made here because READDIR, unlike OPENDIR, keeps lookups in the folder waiting. */
static enum status open_folder(struct caller *caller, struct inode *inode,
                               struct fuse_file_info *file)
{
    struct handle *handle;
    inodes_use_folder(caller->server->inodes, inode);
    TRY(handle_new(caller->server, inode, &handle, &caller->error));
    enum status status = is_paged(handle) ? OK : fill(caller, handle);
    if (status == OK)
        handle_reply(caller->server, caller_take(caller), handle, file);
    else
        handle_release(caller->server, handle);
    return status;
}

void serve_opendir(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file)
{
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, open_folder(&caller, caller.inode, file));
    shortcut_linger(caller.server);
}

static enum status read_folder(struct caller *caller, struct handle *handle, size_t offset,
                               size_t size)
{
    if (is_paged(handle))
        return read_page(caller, handle, offset, size);
    if (offset == 0 && handle->entries_sent) /* rewinddir() */
        TRY(fill(caller, handle));
    handle->entries_sent = true;

    /* The kernel ignores an entry that is cut off, and asks for it again. */
    struct span entries = buffer_span(&handle->entries);
    offset = MIN(offset, entries.size);
    fuse_req_t fuse = caller_take(caller);
    if (fuse)
        fuse_reply_buf(fuse, (const char *)entries.data + offset, MIN(size, entries.size - offset));
    return OK;
}

void serve_readdir(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                   struct fuse_file_info *file)
{
    struct handle *handle = handle_retain(file);
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, read_folder(&caller, handle, (size_t)offset, size));
    handle_release(caller.server, handle);
    shortcut_linger(caller.server);
}
