/* The commands that need no mount. Each says what went wrong, and returns whether nothing did. */
#pragma once

#include "fs/tree/tree.h"

bool command_cat(struct tree *tree, char **paths, size_t count);
bool command_index(struct tree *tree, char **paths, size_t count);
bool command_check(struct tree *tree, char **paths, size_t count);

/* Passes all of a file to `sink`, in order, without sizing it first. */
MUST_CHECK enum status stream_file(struct tree *tree, struct node *file, struct request *request,
                                   content_sink_fn *sink, void *context, struct error *error);
