/*
 * Read-ahead across files. While a program such as `grep -r` opens one small table after another
 * in the order of their folder, a thread decodes the next few. Thread-safe.
 */
#pragma once

#include "fs/tree/tree.h"

struct lookahead;

/* NULL if memory is short. The thread starts when it is first needed. */
struct lookahead *lookahead_new(struct tree *tree);
void lookahead_free(struct lookahead *lookahead);

void lookahead_note_open(struct lookahead *lookahead, struct node *file);
