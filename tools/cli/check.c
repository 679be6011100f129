#include <stdio.h>

#include "commands.h"
#include "worklist.h"

/* The lines are the command's result, so they go to standard output. */
static void print_fault(const struct error *error)
{
    struct buffer line = {0};
    escape_append(escaping_plain(true), span_of(error->text), &line);
    const char *text = buffer_string(&line);
    puts(text ? text : "out of memory");
    fflush(stdout);
    buffer_release(&line);
}

static enum status discard(void *context, const struct span *pieces, size_t count,
                           struct error *error)
{
    (void)context, (void)pieces, (void)count, (void)error;
    return OK;
}

static enum status check_file(struct tree *tree, struct node *file, struct request *request,
                              struct error *error)
{
    return stream_file(tree, file, request, discard, NULL, error);
}

bool command_check(struct tree *tree, char **paths, size_t count)
{
    struct worklist worklist = {.tree = tree, .complain = print_fault};
    worklist_add(&worklist, paths, count);
    return worklist_finish(&worklist, check_file);
}
