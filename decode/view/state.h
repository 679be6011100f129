/* What the files that make up views and the engine share. Nothing else includes this. */
#pragma once

#include "text/renderer.h"
#include "view/survey.h"
#include "view/view.h"
#include "view/workers.h"

/* A worker renders this much at a time, so that it seldom wants the page that another is on. */
#define RUN_BYTES (3 * MIB)

struct view;

/* A renderer between tasks. Its place in the pages is worth keeping for the next one. */
struct idle_renderer {
    struct renderer *renderer; /* NULL if this place is free */
    const struct view *view;
    size_t part;
    uint64_t last_used;
    bool pinned; /* it has kept its pages; at most one has */
};

struct engine {
    struct cache *cache;
    char *index_folder;
    bool one_pass;
    atomic_size_t tiny_records;
    struct workers workers;

    /* Guarded by workers.lock. */
    struct link sizing; /* the views that have `waiters` */
    size_t reader_count;
    unsigned callers_rendering; /* the threads of callers work too, a few at a time */
    unsigned callers_surveying;
    size_t working_bytes; /* what the tasks that have a renderer are expected to take */
    size_t reader_text_bytes;
    pthread_cond_t task_ended;
    uint64_t clock;
    size_t idle_count;
    struct idle_renderer idle[];
};

struct view {
    struct content content;
    struct engine *engine;
    const struct style *style;
    struct digest id;
    atomic_size_t demand; /* sizers and readers; changed with the lock held */

    /* Guarded by the engine's lock. */
    pthread_cond_t progress;
    struct job job;
    struct cache_entry *entry;
    size_t charged;
    size_t users;        /* each pins `entry` */
    struct table *table; /* constant while there are users, and NULL otherwise */
    bool started;        /* `header` and the survey's part count are set, for good */
    struct buffer header;
    struct survey survey;
    size_t sizers;
    size_t waiters; /* for blocks that are not known yet */
    struct link sizing;
    struct link readers;
    size_t working_bytes; /* that its latest task took */
    double fraction;
    uint64_t rows_claimed;
    double bytes_per_row;   /* of the file, lately; 0 if not known */
    bool costly_to_measure; /* so sizing may as well keep the text */
    uint64_t retained;      /* left in the cache by sizing, for the read that will follow */
    char label[];
};

struct view_reader {
    struct reader reader;
    struct source *held;
    /* Guarded by the engine's lock. */
    struct link link;
    uint64_t start; /* of the latest read */
    uint64_t end;
    uint64_t streak;          /* bytes read in sequence */
    uint64_t horizon;         /* work ahead goes on to here */
    size_t next_block;        /* for that work */
    struct cache_entry *text; /* of the block last read, which a small cache would drop */
    size_t text_bytes;
};

/* One thread's turn at a view. */
struct task {
    struct view *view;
    struct renderer *renderer;
    size_t part;
    size_t admitted_bytes; /* its share of the engine's `working_bytes` */
};

static inline void engine_lock(struct engine *engine)
{
    pthread_mutex_lock(&engine->workers.lock);
}

static inline void engine_unlock(struct engine *engine)
{
    pthread_mutex_unlock(&engine->workers.lock);
}

static inline struct view_reader *view_reader_at(const struct link *link)
{
    return CONTAINER_OF(link, struct view_reader, link);
}

/* task.c. Call these without the lock. */

/* Gets the task a renderer for a part: the one it has, an idle one, or a new one. */
MUST_CHECK enum status task_use_part(struct task *task, size_t part, struct error *error);
/* ERR_CANCELLED if nobody wants the view any more, or the task's own waiter has given up. */
MUST_CHECK enum status task_check(struct task *task, struct error *error);
/* The pace for a task's renderer when it goes through many rows in sequence. */
enum pace task_long_pace(const struct task *task);
/* Leaves the task's renderer for another. */
void task_release(struct task *task);
/* Frees a view's idle renderers, and with them their files. */
void task_forget_view(struct view *view);
extern const struct cache_type cached_text;
/* Under which a block's text is cached. */
struct cache_key task_text_key(const struct view *view, const struct block *block);

/* explore.c: finding blocks. Call these with the lock, which they may drop for a while. */

bool explore_is_wanted(const struct view *view);
/* Explores the next wanted stretch, if there is one. Its own failure goes to the survey. */
MUST_CHECK enum status explore(struct task *task, struct error *error);
/* Waits until the blocks up to offset `end` are known, or all are. The caller is a demand. */
MUST_CHECK enum status explore_until(struct view *view, uint64_t end, struct error *error);

/* render.c: the text of known blocks. The same. */

bool render_ahead_is_wanted(const struct view *view);
void render_ahead(struct task *task);
/* Pins the text of block `index`: from the cache, from the thread that is at it, or made here. */
MUST_CHECK enum status render_block(struct view *view, size_t index, enum pace pace,
                                    struct cache_entry **text, struct error *error);

/* read.c: see reader_read(). */
MUST_CHECK enum status view_read(struct reader *reader, uint64_t offset, size_t size,
                                 content_sink_fn *sink, void *context, struct error *error);

/* With the lock: gets a worker going if there is anything to do. False if none can start. */
static inline bool view_post(struct view *view, bool urgent)
{
    if (!render_ahead_is_wanted(view) && !explore_is_wanted(view))
        return true;
    return workers_post(&view->engine->workers, &view->job, urgent);
}
