/*
 * What the kernel is told of a file's size, and when.
 *
 * A size that a program can show or act on is exact: stat() and open() wait for it. LOOKUP cannot
 * wait, so it gives a size of 0 that expires at once. Only the programs in programs.h get further
 * without the size.
 */
#pragma once

#include "caller.h"

/* What the kernel is told of a node, and for how many seconds it may trust that. */
double size_attributes(const struct server *server, const struct node *node,
                       struct node_facts facts, struct inode_size size, struct stat *attributes);

/* For GETATTR, which the kernel sends `for_seek` too. */
MUST_CHECK enum status size_for_stat(struct caller *caller, bool for_seek, struct inode_size *size);

/* For OPEN of a broken inode: always fails, with ERR_CHANGED if a new inode would not. */
MUST_CHECK enum status size_refuse_broken(struct caller *caller);

/* For OPEN: gives the kernel the size, or lets the caller stream, which sets `handle->streams`. */
MUST_CHECK enum status size_for_open(struct caller *caller, struct handle *handle, bool is_direct);
