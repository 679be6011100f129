/*
 * The inodes that the kernel knows. Thread-safe.
 *
 * A file's inode starts with an unknown size, and is never given to a second lookup until it has
 * one. So what one program is told in place of the size never reaches another.
 */
#pragma once

#include <limits.h>

#include "base/list.h"
#include "base/once.h"
#include "fs/tree/node.h"
#include "view/content.h"

enum size_state {
    SIZE_UNKNOWN,
    SIZE_STREAMED, /* open for a program that reads until it meets the end */
    SIZE_KNOWN,    /* folders and links too */
    SIZE_BROKEN,   /* stat() succeeds, so that globs match, and open() fails */
};

struct inode_size {
    enum size_state state;
    uint64_t bytes;
};

struct inode {
    struct node *node;
    struct inode *parent;
    struct once sized;         /* by its first open */
    atomic_bool opened;        /* ever */
    _Atomic uint64_t stale_ns; /* when the kernel was last told to look up a child again */
    atomic_bool was_read;      /* ever */

    /* Guarded by the table's lock. */
    struct inode *chain; /* the rest of its bucket, while it can be looked up */
    struct link age;
    bool counted;     /* towards the limit: we have not asked the kernel to forget it */
    uint64_t lookups; /* the kernel's references, and those of the calls in progress */
    uint32_t children;
    uint32_t users; /* of an open folder, or of `content` */
    struct content *content;
    struct inode_size size;
};

struct inodes;

/* Retains `root`. NULL if memory is short. */
struct inodes *inodes_new(struct node *root);
/* Every user must have gone. */
void inodes_free(struct inodes *inodes);

/* FUSE's number for an inode, and back. */
uint64_t inode_number(const struct inode *inode);
struct inode *inodes_get(struct inodes *inodes, uint64_t number);

/* st_ino, which stays the same for the same folder or the same bytes. */
ino_t inode_serial(const struct node *node);

/* Counts one more lookup of the inode for `node`, making it if need be. NULL if memory is short. */
struct inode *inodes_remember(struct inodes *inodes, struct inode *parent, struct node *node);
void inodes_forget(struct inodes *inodes, struct inode *inode, uint64_t lookups);

/* One more lookup, for a call: it may outlast its answer, and so the kernel's own reference. */
void inodes_retain(struct inodes *inodes, struct inode *inode);

struct inode_size inodes_size(struct inodes *inodes, const struct inode *inode);

/* False if the inode is broken, or has another size. */
bool inodes_set_size(struct inodes *inodes, struct inode *inode, uint64_t bytes);

void inodes_set_streamed(struct inodes *inodes, struct inode *inode);

/* False if the inode is open or has a size, as it then cannot pass for unopenable. */
bool inodes_set_broken(struct inodes *inodes, struct inode *inode);

/* Makes the next lookup give a new inode. */
void inodes_retire(struct inodes *inodes, struct inode *inode);

/*
 * Adds a user to a file and returns its content. If it has none it takes `*offered` and clears
 * that; if that is NULL too, or the inode is broken, it adds no user and returns NULL.
 */
struct content *inodes_use_content(struct inodes *inodes, struct inode *inode,
                                   struct content **offered);
void inodes_use_folder(struct inodes *inodes, struct inode *inode);
void inodes_unuse(struct inodes *inodes, struct inode *inode);

/* A name that the kernel can be asked to drop. */
struct old_entry {
    uint64_t parent;
    char name[PATH_MAX]; /* FUSE lets a step be longer than NAME_MAX */
};

/* Sleeps until there are too many inodes. False once inodes_stop_waiting() has been called. */
bool inodes_wait_for_excess(struct inodes *inodes);
void inodes_stop_waiting(struct inodes *inodes);

/* The oldest entry that nobody has open, or false once few enough are left. */
bool inodes_take_oldest(struct inodes *inodes, bool (*is_spared)(void *context, ino_t serial),
                        void *context, struct old_entry *entry);
