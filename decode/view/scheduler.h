/*
 * Decides which thread does what for which view, and when there is memory for it.
 *
 * A job runs, a task at a time, only while somebody has an interest in it. Tasks run on the
 * workers. A caller runs one itself only if it is short and is the very one that it waits for.
 *
 * One lock, private to scheduler.c, guards every job and interest, and is never taken twice.
 * Lock order: this one, then the cache's. Nothing is read, decoded or freed under it.
 */
#pragma once

#include "view/job.h"

/* Runs without the lock, and leaves its renderer paused. */
typedef enum status task_fn(struct task *task, struct error *error);

/* NULL if memory is short. */
struct scheduler *scheduler_new(struct cache *cache, task_fn *run);
/* No job may have an interest. */
void scheduler_free(struct scheduler *scheduler);

struct sizing_progress {
    const char *label;
    uint64_t bytes;  /* of text so far */
    double fraction; /* 0 to 1 */
};

/* Calls `visit`, under the lock, for each job whose blocks somebody is waiting to know. */
void scheduler_visit_sizings(struct scheduler *scheduler,
                             void (*visit)(void *context, const struct sizing_progress *progress),
                             void *context);

/* As content_size_up_to(). The first is false if that would take any work. */
bool scheduler_known_size(struct job *job, uint64_t enough, uint64_t *size);
MUST_CHECK enum status scheduler_size(struct job_hold hold, uint64_t enough, uint64_t *size,
                                      struct error *error);

/* Fills `reader`, unless the job is known to meet a fault of the data. */
MUST_CHECK enum status scheduler_open(struct job_hold hold, struct interest *reader,
                                      struct error *error);
void scheduler_close(struct interest *reader);

/* Notes a read, waits until its blocks are known, and lowers `*end` to the end of the view. */
MUST_CHECK enum status scheduler_begin_read(struct interest *reader, uint64_t offset, uint64_t *end,
                                            struct error *error);

struct block_text {
    struct block block;
    struct cache_entry *entry;
    bool may_be_read_again;
};

/* Pins the text of the known block that holds `offset`. */
MUST_CHECK enum status scheduler_get_text(struct interest *reader, uint64_t offset,
                                          struct block_text *text, struct error *error);

/* The rest is for a running task. */

/*
 * Waits until there is memory for what the task's renderer declares. Then leaves all but one task's
 * worth of its range to others.
 */
MUST_CHECK enum status scheduler_admit(struct task *task, struct read_memory declared,
                                       struct row_estimate estimate, struct error *error);

/* Says what it took in fact. Call it before the pages are unpinned, so that the cache has room. */
void scheduler_note_taken(struct task *task, struct read_memory taken);

/* Sets the rows of a range that stood for a whole part. `recorded` are all its blocks, or NULL. */
MUST_CHECK enum status scheduler_open_range(struct task *task, const struct buffer *recorded,
                                            struct error *error);

/* Adds what the renderer's totals describe: the range's rows before `row`. */
MUST_CHECK enum status scheduler_add_block(struct task *task, const struct block *block,
                                           struct span record_entry, uint64_t row,
                                           struct error *error);

/* For a task that renders: ends its claim on a block, and moves it to the next. */
void scheduler_end_block(struct task *task);
