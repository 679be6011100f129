#include <stdio.h>

#include "base/log.h"
#include "commands.h"
#include "view/scheduler.h"
#include "worklist.h"

#define BAR_CELLS 30
#define CLEAR_LINE "\r\033[K"

struct progress {
    struct waiter waiter; /* polled many times a second, which is when the bar is drawn */
    const struct worklist *worklist;
    size_t count;
};

static void note_fraction(void *fraction, const struct sizing_progress *sizing)
{
    *(double *)fraction = sizing->fraction;
}

static bool draw(struct waiter *waiter)
{
    const struct progress *progress = CONTAINER_OF(waiter, struct progress, waiter);
    const struct worklist *worklist = progress->worklist;
    double of_file = 0;
    scheduler_visit_sizings(tree_engine(worklist->tree)->scheduler, note_fraction, &of_file);
    double fraction = ((double)worklist->done + of_file) / (double)progress->count;
    char bar[BAR_CELLS + 1] = {0};
    for (int cell = 0; cell < BAR_CELLS; cell++)
        bar[cell] = cell < (int)(fraction * BAR_CELLS) ? '#' : '-';
    fprintf(stderr, CLEAR_LINE "[%s] %3d%%  %zu of %zu", bar, (int)(fraction * 100), worklist->done,
            progress->count);
    return false;
}

static void log_fault(const struct error *error)
{
    if (isatty(STDERR_FILENO))
        fputs(CLEAR_LINE, stderr);
    log_line("%s", error->text);
}

static enum status size_file(struct tree *tree, struct node *file, struct request *request,
                             struct error *error)
{
    struct content *content;
    uint64_t size;
    TRY(waiter_check(error));
    TRY(tree_content(tree, file, request, &content, error));
    enum status status = content_size(content, &size, error);
    content_release(&content);
    return status;
}

bool command_index(struct tree *tree, char **paths, size_t count)
{
    struct worklist worklist = {.tree = tree, .with_merged = true, .complain = log_fault};
    worklist_add(&worklist, paths, count);

    struct progress progress = {{.gave_up = draw}, &worklist, worklist_count(&worklist)};
    bool is_shown = isatty(STDERR_FILENO) && progress.count > 0;
    waiter_swap(is_shown ? &progress.waiter : NULL);
    bool all_well = worklist_finish(&worklist, size_file);
    waiter_swap(NULL);
    if (is_shown) {
        draw(&progress.waiter);
        fputc('\n', stderr);
    }
    struct error error;
    if (store_check(&tree_engine(tree)->store, &error) == OK)
        return all_well;
    log_fault(&error);
    return false;
}
