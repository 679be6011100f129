#include "lookahead.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/thread.h"
#include "shortcuts.h"

#define OPENS_PER_WAKE 8
#define TABLES_AHEAD 32
/* A program that is not found this near its last place is not following the folder's order. */
#define SEARCHED_NAMES 256

struct lookahead {
    struct tree *tree;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wanted;

    /* Guarded by the lock. */
    struct digest opened_in; /* the folder of the latest opens, and how many there were */
    unsigned opens;
    struct node *latest; /* a file that the thread has yet to look at */
    bool started;
    bool stopping;

    /* The thread's own. */
    struct digest listed;
    struct buffer names; /* each ends in a NUL */
    size_t reader;       /* offsets in `names` */
    size_t prepared;
};

struct lookahead *lookahead_new(struct tree *tree)
{
    struct lookahead *lookahead = calloc(1, sizeof *lookahead);
    if (!lookahead)
        return NULL;
    lookahead->tree = tree;
    pthread_mutex_init(&lookahead->lock, NULL);
    pthread_cond_init(&lookahead->wanted, NULL);
    return lookahead;
}

static enum status add_name(void *context, const char *name, mode_t type, struct error *error)
{
    (void)type;
    buffer_append(context, name, strlen(name) + 1);
    return buffer_check(context, error);
}

static void list_names(struct lookahead *lookahead, struct node *folder)
{
    struct error ignored;
    struct request request = {0};
    buffer_release(&lookahead->names);
    if (tree_list(lookahead->tree, folder, &request, add_name, &lookahead->names, &ignored) != OK)
        buffer_release(&lookahead->names);
    request_release(&request);
    lookahead->listed = folder->id;
    lookahead->reader = lookahead->prepared = 0;
}

static const char *name_at(const struct lookahead *lookahead, size_t offset)
{
    return offset < lookahead->names.size ? (const char *)lookahead->names.data + offset : NULL;
}

static bool move_past(struct lookahead *lookahead, const char *wanted)
{
    size_t offset = lookahead->reader;
    const char *name;
    for (int tried = 0; tried < SEARCHED_NAMES && (name = name_at(lookahead, offset)); tried++) {
        offset += strlen(name) + 1;
        if (strcmp(name, wanted) == 0) {
            lookahead->reader = offset;
            return true;
        }
    }
    return false;
}

/* The engine's cache keeps the result. Failures are for the reader to find. */
static void prepare(struct tree *tree, struct node *folder, const char *table_name,
                    const char *file_name)
{
    struct error ignored;
    struct request request = {0};
    struct node *table = NULL;
    struct node *file = NULL;
    uint64_t bytes;
    if (tree_lookup(tree, folder, table_name, &request, &table, &ignored) == OK &&
        table->kind == NODE_FILE_TABLE &&
        tree_lookup(tree, table, file_name, &request, &file, &ignored) == OK)
        shortcut_try_size(tree, file, &request, &bytes);
    request_release(&request);
    node_release(&file);
    node_release(&table);
}

static void follow(struct lookahead *lookahead, const struct node *file)
{
    struct node *folder = file->parent->parent;
    if (!digest_equal(lookahead->listed, folder->id))
        list_names(lookahead, folder);
    if (!move_past(lookahead, file->parent->name))
        return;

    size_t offset = lookahead->reader;
    const char *name;
    for (int ahead = 0; ahead < TABLES_AHEAD && (name = name_at(lookahead, offset)); ahead++) {
        if (offset >= lookahead->prepared)
            prepare(lookahead->tree, folder, name, file->name);
        offset += strlen(name) + 1;
    }
    lookahead->prepared = offset;
}

static void *run(void *context)
{
    struct lookahead *lookahead = context;
    pthread_mutex_lock(&lookahead->lock);
    while (!lookahead->stopping) {
        struct node *file = lookahead->latest;
        lookahead->latest = NULL;
        if (!file) {
            pthread_cond_wait(&lookahead->wanted, &lookahead->lock);
            continue;
        }
        pthread_mutex_unlock(&lookahead->lock);
        follow(lookahead, file);
        node_release(&file);
        pthread_mutex_lock(&lookahead->lock);
    }
    pthread_mutex_unlock(&lookahead->lock);
    return NULL;
}

static void wake(struct lookahead *lookahead, struct node *file)
{
    struct error ignored;
    node_release(&lookahead->latest);
    lookahead->latest = node_retain(file);
    if (!lookahead->started)
        lookahead->started = thread_start(&lookahead->thread, run, lookahead, &ignored) == OK;
    pthread_cond_signal(&lookahead->wanted);
}

void lookahead_note_open(struct lookahead *lookahead, struct node *file)
{
    const struct node *table = file->parent;
    if (file->kind != NODE_TABLE_TEXT || table->kind != NODE_FILE_TABLE || !table->parent ||
        !shortcut_suits(file))
        return;

    pthread_mutex_lock(&lookahead->lock);
    if (!digest_equal(lookahead->opened_in, table->parent->id))
        lookahead->opens = 0;
    lookahead->opened_in = table->parent->id;
    if (++lookahead->opens % OPENS_PER_WAKE == 0)
        wake(lookahead, file);
    pthread_mutex_unlock(&lookahead->lock);
}

void lookahead_free(struct lookahead *lookahead)
{
    if (!lookahead)
        return;
    pthread_mutex_lock(&lookahead->lock);
    lookahead->stopping = true;
    pthread_cond_signal(&lookahead->wanted);
    pthread_mutex_unlock(&lookahead->lock);
    if (lookahead->started)
        pthread_join(lookahead->thread, NULL);

    node_release(&lookahead->latest);
    buffer_release(&lookahead->names);
    pthread_cond_destroy(&lookahead->wanted);
    pthread_mutex_destroy(&lookahead->lock);
    free(lookahead);
}
