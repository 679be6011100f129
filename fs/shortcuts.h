/*
 * Fewer and quicker round trips for programs that walk thousands of small files, where they cost
 * more than the decoding. Leaving any of these out changes nothing but speed.
 */
#pragma once

#include "caller.h"

/* Whether the file is made from one small source, and is of a kind that walks meet. */
bool shortcut_suits(const struct node *file);

/* Sizes such a file if that takes next to no time. A failure is left for a later call to find. */
bool shortcut_try_size(struct tree *tree, struct node *file, struct request *request,
                       uint64_t *bytes);

/* During LOOKUP: tries that, which saves a GETATTR. */
void shortcut_size(struct caller *caller, struct inode *inode);

/* During OPEN: puts a small file into the page cache, which saves a READ. */
void shortcut_store(struct caller *caller, struct handle *handle);

/* After a reply: stays awake briefly for the next request, as waking a CPU takes longer. */
void shortcut_linger(struct server *server);
