/* One mount, as its FUSE handlers see it. */
#pragma once

#include <fuse_lowlevel.h>
#include <pthread.h>

#include "fs/tree/tree.h"
#include "inodes.h"
#include "lookahead.h"
#include "watchdog.h"

struct server {
    struct tree *tree;
    struct inodes *inodes;
    struct lookahead *lookahead;
    struct fuse_session *session;
    pid_t process;
    uid_t owner;
    bool shared;     /* other users may enter, so the kernel must ask us about each of them */
    bool size_first; /* every program waits for sizes */
    struct watchdog watchdog;
    atomic_bool pruning;
    bool may_linger;
    atomic_bool lingering;

    pthread_mutex_t lock;
    struct link handles; /* the kernel releases none of them when a mount is cut off */
};

/* An open file or folder. */
struct handle {
    struct link link;
    atomic_uint references; /* a read is still at work when the kernel has had its reply */
    struct inode *inode;    /* of which it is a user */
    struct reader *reader;  /* files */
    bool streams;           /* it was opened before its size was known */
    struct buffer entries;  /* folders */
    size_t last_entry;      /* where in those to look for the next offset */
    bool entries_sent;
};

static inline struct server *server_of(fuse_req_t fuse)
{
    return fuse_req_userdata(fuse);
}

/* For how many seconds the kernel may trust a folder's name and attributes. */
static inline double server_folder_timeout(const struct server *server)
{
    return server->shared ? 0 : 0.5;
}

/* handles.c */

/* Takes over one use of the inode, even on failure. */
MUST_CHECK enum status handle_new(struct server *server, struct inode *inode,
                                  struct handle **handle, struct error *error);
/* Takes the handle, and replies to OPEN or OPENDIR with it, unless `fuse` is NULL. */
void handle_reply(struct server *server, fuse_req_t fuse, struct handle *handle,
                  struct fuse_file_info *file);
struct handle *handle_retain(const struct fuse_file_info *file);
void handle_release(struct server *server, struct handle *handle);
void handles_release_all(struct server *server);
void serve_release(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file);

/* lookups.c */
void serve_lookup(fuse_req_t fuse, fuse_ino_t parent, const char *name);
void serve_readlink(fuse_req_t fuse, fuse_ino_t number);
void serve_forget(fuse_req_t fuse, fuse_ino_t number, uint64_t lookups);

/* listings.c */
void serve_opendir(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file);
void serve_readdir(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                   struct fuse_file_info *file);
void serve_readdirplus(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                       struct fuse_file_info *file);

/* files.c */
void serve_getattr(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file);
void serve_getxattr(fuse_req_t fuse, fuse_ino_t number, const char *name, size_t size);
void serve_open(fuse_req_t fuse, fuse_ino_t number, struct fuse_file_info *file);
void serve_read(fuse_req_t fuse, fuse_ino_t number, size_t size, off_t offset,
                struct fuse_file_info *file);
void serve_lseek(fuse_req_t fuse, fuse_ino_t number, off_t offset, int whence,
                 struct fuse_file_info *file);
