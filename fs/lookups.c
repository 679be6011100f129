/* LOOKUP, READLINK and FORGET. */
#include "lookups.h"

#include "shortcuts.h"
#include "sizes.h"

static enum status make_entry(struct caller *caller, struct node *node,
                              struct fuse_entry_param *entry)
{
    struct server *server = caller->server;
    struct inode *inode = inodes_remember(server->inodes, caller->inode, node);
    if (!inode)
        return error_memory(&caller->error);

    shortcut_size(caller, inode);

    /* A view is looked up on every use, so that a changed source shows at once. */
    struct inode_size size = inodes_size(server->inodes, inode);
    bool is_trusted = size.state == SIZE_KNOWN && (!node_is_file(node) || node->kind == NODE_VALUE);
    *entry = (struct fuse_entry_param){.ino = inode_number(inode)};
    entry->entry_timeout = is_trusted ? server_folder_timeout(server) : 0;
    entry->attr_timeout = size_attributes(server, node, node->facts, size, &entry->attr);
    return OK;
}

/* ENOENT cannot say what is wrong with a step, so the log does. */
static void log_mistake(struct caller *caller, const struct node *step, const char *name)
{
    char path[PATH_MAX];
    error_prefix(&caller->error, "%s/%s", node_path(step, path), name);
    tree_report(caller->server->tree, step, &caller->error);
}

enum status look_up(struct caller *caller, const char *name, struct fuse_entry_param *entry)
{
    const struct inode *parent = caller->inode;
    if (caller_is_us(caller))
        return FAIL(&caller->error, ERR_NOT_FOUND, "the mount is not part of its own source");
    TRY(caller_identify(caller));

    /*
     * Nothing can kill a program that waits in the kernel for another's lookup, so lookups must be
     * quick. But the kernel looks a stale file up only once more.
     */
    caller->request.is_hurried = clock_now_ns() - parent->stale_ns > SECOND_NS;
    struct node *node = NULL;
    enum status status = tree_lookup(caller->server->tree, parent->node, name, &caller->request,
                                     &node, &caller->error);
    if (status == OK)
        status = make_entry(caller, node, entry);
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
    struct fuse_entry_param entry;
    enum status status = look_up(&caller, name, &entry);
    struct inodes *inodes = caller.server->inodes;
    if (status == OK && (!caller_take(&caller) || fuse_reply_entry(fuse, &entry) != 0))
        inodes_forget(inodes, inodes_get(inodes, entry.ino), 1);
    caller_end(&caller, status);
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
