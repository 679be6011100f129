/* OPENDIR, READDIR and READDIRPLUS. */

#include <stdalign.h>

#include "lookups.h"
#include "shortcuts.h"

/* What libfuse itself sends. The true one would cost a lookup of every entry. */
#define UNKNOWN_SERIAL 0xffffffff
/* In a folder that is listed a page at a time, the offsets after those of . and .. are places. */
#define DOT_ENTRIES 2
#define LEAST_ENTRY_BYTES 40

/* They follow one another in a handle's `entries`. */
struct listed_entry {
    uint64_t next_offset; /* for READDIR */
    uint32_t bytes;
    mode_t type;
    char name[];
};

struct entry_list {
    struct buffer *entries;
    const struct list_page *page; /* NULL if an entry's offset is its place in `entries` */
};

static bool is_paged(const struct handle *handle)
{
    return handle->inode->node->kind == NODE_VALUES;
}

static enum status add_entry(void *context, const char *name, mode_t type, struct error *error)
{
    const struct entry_list *list = context;
    size_t name_size = strlen(name) + 1;
    size_t bytes = sizeof(struct listed_entry) + name_size + -name_size % alignof(uint64_t);
    struct listed_entry *entry = (struct listed_entry *)buffer_reserve(list->entries, bytes);
    if (!entry)
        return error_memory(error);
    list->entries->size += bytes;
    uint64_t next_offset = !list->page      ? list->entries->size
                           : name[0] == '.' ? strlen(name)
                                            : DOT_ENTRIES + list->page->place;
    *entry = (struct listed_entry){next_offset, (uint32_t)bytes, type};
    memcpy(entry->name, name, name_size);
    return OK;
}

/* Lists all of the folder, or the page that fills `size` bytes from `offset` on. */
static enum status fill(struct caller *caller, struct handle *handle, size_t offset, size_t size)
{
    struct list_page page = {offset - MIN(offset, DOT_ENTRIES), size / LEAST_ENTRY_BYTES + 1};
    struct entry_list list = {&handle->entries, is_paged(handle) ? &page : NULL};
    buffer_release(&handle->entries);
    handle->last_entry = 0;
    for (size_t dots = offset; dots < DOT_ENTRIES; dots++)
        TRY(add_entry(&list, dots ? ".." : ".", S_IFDIR, &caller->error));
    if (caller_is_us(caller))
        return OK;
    TRY(caller_identify(caller));
    caller->request.page = is_paged(handle) ? &page : NULL;
    enum status status = tree_list(caller->server->tree, handle->inode->node, &caller->request,
                                   add_entry, &list, &caller->error);
    caller->request.page = NULL;
    return status;
}

/* The listing is made here because READDIR, unlike OPENDIR, keeps lookups in the folder waiting. */
static enum status open_folder(struct caller *caller, struct fuse_file_info *file)
{
    struct handle *handle;
    inodes_use_folder(caller->server->inodes, caller->inode);
    TRY(handle_new(caller->server, caller->inode, &handle, &caller->error));
    enum status status = is_paged(handle) ? OK : fill(caller, handle, 0, 0);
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
    caller_end(&caller, open_folder(&caller, file));
    shortcut_linger(caller.server);
}

struct readdir_reply {
    bool plus;
    size_t room;
    struct buffer bytes;
    struct buffer looked_up; /* the numbers of inodes that it gives to the kernel */
};

/*
 * A walk tries to open every link, and a table's folder has many. So READDIRPLUS looks those up in
 * passing, and nothing else. libfuse has no use for the request here. False once the reply is full.
 */
static bool add_to_reply(struct caller *caller, const struct listed_entry *listed,
                         struct readdir_reply *reply)
{
    size_t size = reply->plus ? fuse_add_direntry_plus(NULL, NULL, 0, listed->name, NULL, 0)
                              : fuse_add_direntry(NULL, NULL, 0, listed->name, NULL, 0);
    if (size > reply->room - reply->bytes.size)
        return false;
    struct fuse_entry_param entry = {.attr = {.st_ino = UNKNOWN_SERIAL, .st_mode = listed->type}};
    if (reply->plus && listed->type == S_IFLNK &&
        buffer_reserve(&reply->looked_up, sizeof entry.ino) &&
        look_up(caller, listed->name, &entry) == OK)
        buffer_append(&reply->looked_up, &entry.ino, sizeof entry.ino);

    char *end = (char *)reply->bytes.data + reply->bytes.size;
    off_t next = (off_t)listed->next_offset;
    reply->bytes.size += reply->plus
                             ? fuse_add_direntry_plus(NULL, end, size, listed->name, &entry, next)
                             : fuse_add_direntry(NULL, end, size, listed->name, &entry.attr, next);
    return true;
}

static enum status read_folder(struct caller *caller, struct handle *handle, size_t offset,
                               struct readdir_reply *reply)
{
    if (is_paged(handle) || (offset == 0 && handle->entries_sent)) /* rewinddir() */
        TRY(fill(caller, handle, offset, reply->room));
    handle->entries_sent = true;
    if (!buffer_reserve(&reply->bytes, reply->room))
        return error_memory(&caller->error);

    /* A program can seek anywhere, so an offset is never trusted to be an entry's. */
    const struct buffer *entries = &handle->entries;
    size_t at = offset < handle->last_entry ? 0 : handle->last_entry;
    for (const struct listed_entry *entry; at < entries->size; at += entry->bytes) {
        entry = (const struct listed_entry *)(entries->data + at);
        if (entry->next_offset <= offset)
            handle->last_entry = at;
        else if (!add_to_reply(caller, entry, reply))
            break;
    }

    fuse_req_t fuse = caller_take(caller);
    bool sent = fuse && fuse_reply_buf(fuse, (char *)reply->bytes.data, reply->bytes.size) == 0;
    struct inodes *inodes = caller->server->inodes;
    for (size_t i = 0; !sent && i < reply->looked_up.size / sizeof(fuse_ino_t); i++)
        inodes_forget(inodes, inodes_get(inodes, load_u64(reply->looked_up.data, i)), 1);
    return OK;
}

static void serve_entries(fuse_req_t fuse, fuse_ino_t number, off_t offset,
                          struct fuse_file_info *file, struct readdir_reply reply)
{
    struct handle *handle = handle_retain(file);
    struct caller caller;
    caller_begin(&caller, fuse, number);
    caller_end(&caller, read_folder(&caller, handle, (size_t)offset, &reply));
    buffer_release(&reply.bytes);
    buffer_release(&reply.looked_up);
    handle_release(caller.server, handle);
    shortcut_linger(caller.server);
}

void serve_readdir(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                   struct fuse_file_info *file)
{
    serve_entries(fuse, number, offset, file, (struct readdir_reply){.room = size});
}

void serve_readdirplus(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                       struct fuse_file_info *file)
{
    serve_entries(fuse, number, offset, file, (struct readdir_reply){.plus = true, .room = size});
}
