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
    (void)context;
    (void)pieces;
    (void)count;
    (void)error;
    return OK;
}

bool command_check(struct tree *tree, char **paths, size_t count)
{
    struct worklist worklist = {.tree = tree, .complain = print_fault};
    for (size_t i = 0; i < count; i++)
        worklist_add(&worklist, paths[i]);

    bool all_well = !worklist.complained;
    for (size_t i = 0; i < worklist_count(&worklist); i++) {
        struct error error;
        struct request request = {0};
        if (stream_file(tree, worklist_file(&worklist, i), &request, discard, NULL, &error) != OK) {
            print_fault(&error);
            all_well = false;
        }
        request_release(&request);
    }
    worklist_release(&worklist);
    return all_well;
}
