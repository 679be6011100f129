#include <stdio.h>

#include "base/log.h"
#include "commands.h"
#include "worklist.h"

#define BAR_CELLS 30
#define CLEAR_LINE "\r\033[K"

struct progress {
    struct waiter waiter; /* polled many times a second, which is when the bar is drawn */
    struct engine *engine;
    size_t done;
    size_t count;
    double fraction; /* of the current file */
    bool visible;
};

static void note_fraction(void *context, const struct sizing_progress *sizing)
{
    struct progress *progress = context;
    progress->fraction = sizing->fraction;
}

static void draw(const struct progress *progress)
{
    double fraction = ((double)progress->done + progress->fraction) / (double)progress->count;
    char bar[BAR_CELLS + 1] = {0};
    for (int cell = 0; cell < BAR_CELLS; cell++)
        bar[cell] = cell < (int)(fraction * BAR_CELLS) ? '#' : '-';
    fprintf(stderr, CLEAR_LINE "[%s] %3d%%  %zu of %zu", bar, (int)(fraction * 100), progress->done,
            progress->count);
}

static bool redraw(struct waiter *waiter)
{
    struct progress *progress = CONTAINER_OF(waiter, struct progress, waiter);
    if (progress->visible) {
        scheduler_visit_sizings(progress->engine->scheduler, note_fraction, progress);
        draw(progress);
    }
    return false;
}

static void log_fault(const struct error *error)
{
    log_line("%s", error->text);
}

static enum status size_file(struct tree *tree, struct node *file, struct error *error)
{
    TRY(waiter_check(error));
    struct request request = {0};
    struct content *content = NULL;
    uint64_t size;
    enum status status = tree_content(tree, file, &request, &content, error);
    if (status == OK)
        status = content_size(content, &size, error);
    content_release(&content);
    request_release(&request);
    return status;
}

bool command_index(struct tree *tree, char **paths, size_t count)
{
    struct worklist worklist = {.tree = tree, .with_merged = true, .complain = log_fault};
    for (size_t i = 0; i < count; i++)
        worklist_add(&worklist, paths[i]);

    struct progress progress = {.waiter.gave_up = redraw,
                                .engine = tree_engine(tree),
                                .count = worklist_count(&worklist),
                                .visible = isatty(STDERR_FILENO) && worklist_count(&worklist) > 0};
    waiter_swap(&progress.waiter);
    struct error error;
    bool all_well = !worklist.complained;
    for (; progress.done < progress.count; progress.done++) {
        if (size_file(tree, worklist_file(&worklist, progress.done), &error) != OK) {
            if (progress.visible)
                fputs(CLEAR_LINE, stderr);
            log_fault(&error);
            all_well = false;
        }
        progress.fraction = 0;
    }
    waiter_swap(NULL);
    if (progress.visible) {
        draw(&progress);
        fputc('\n', stderr);
    }
    if (store_check(progress.engine->store, &error) != OK) {
        log_fault(&error);
        all_well = false;
    }
    worklist_release(&worklist);
    return all_well;
}
