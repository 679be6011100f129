#include "inodes.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define ROOT_NUMBER 1
/* The kernel keeps inodes until its memory runs short, so past MAX_INODES we ask for some back. */
#define MAX_INODES 24576
#define KEPT_INODES 20480
#define BUCKET_COUNT 16384

struct inodes {
    pthread_mutex_t lock;
    pthread_cond_t excess;
    struct inode root;
    struct link by_age; /* oldest first, and each inode before its parent */
    struct link asked;  /* those that we have asked the kernel to forget */
    size_t count;       /* in `by_age` */
    size_t spared;      /* since the last excess */
    bool stopping;
    struct inode *buckets[BUCKET_COUNT];
};

struct inodes *inodes_new(struct node *root)
{
    struct inodes *inodes = calloc(1, sizeof *inodes);
    if (!inodes)
        return NULL;
    pthread_mutex_init(&inodes->lock, NULL);
    pthread_cond_init(&inodes->excess, NULL);
    list_init(&inodes->by_age);
    list_init(&inodes->asked);
    inodes->root.node = node_retain(root);
    inodes->root.size.state = SIZE_KNOWN;
    return inodes;
}

uint64_t inode_number(const struct inode *inode)
{
    return inode->parent ? (uintptr_t)inode : ROOT_NUMBER;
}

struct inode *inodes_get(struct inodes *inodes, uint64_t number)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return number == ROOT_NUMBER ? &inodes->root : (struct inode *)(uintptr_t)number;
}

ino_t inode_serial(const struct node *node)
{
    return node->id.high >> 1; /* some programs keep it in a signed integer */
}

static struct inode **bucket_of(struct inodes *inodes, const struct node *node)
{
    return &inodes->buckets[node->id.low % BUCKET_COUNT];
}

static void offer_to_lookups(struct inodes *inodes, struct inode *inode)
{
    struct inode **bucket = bucket_of(inodes, inode->node);
    inode->chain = *bucket;
    *bucket = inode;
}

static void hide_from_lookups(struct inodes *inodes, struct inode *inode)
{
    struct inode **link = bucket_of(inodes, inode->node);
    while (*link && *link != inode)
        link = &(*link)->chain;
    if (*link)
        *link = inode->chain;
}

static void leave_age_order(struct inodes *inodes, struct inode *inode)
{
    inodes->count -= inode->counted;
    inode->counted = false;
    list_remove(&inode->age);
}

static void make_youngest(struct inodes *inodes, struct inode *inode)
{
    for (; inode->parent; inode = inode->parent) {
        leave_age_order(inodes, inode);
        list_append(&inodes->by_age, &inode->age);
        inode->counted = true;
        inodes->count++;
    }
}

/* The kernel may forget a folder just before it forgets what was in it. */
static void free_if_unused(struct inodes *inodes, struct inode *inode)
{
    while (inode->parent && inode->lookups == 0 && inode->children == 0 && inode->users == 0) {
        struct inode *parent = inode->parent;
        hide_from_lookups(inodes, inode);
        leave_age_order(inodes, inode);
        node_release(&inode->node);
        free(inode);
        parent->children--;
        inode = parent;
    }
}

static struct inode *add_inode(struct inodes *inodes, struct inode *parent, struct node *node)
{
    struct inode *inode = calloc(1, sizeof *inode);
    if (!inode)
        return NULL;
    inode->node = node_retain(node);
    inode->parent = parent;
    parent->children++;
    list_init(&inode->age);
    if (!node_is_file(node)) {
        inode->size =
            (struct inode_size){SIZE_KNOWN, node_is_folder(node) ? 0 : strlen(node->detail)};
        offer_to_lookups(inodes, inode);
    }
    return inode;
}

struct inode *inodes_remember(struct inodes *inodes, struct inode *parent, struct node *node)
{
    pthread_mutex_lock(&inodes->lock);
    struct inode *inode = *bucket_of(inodes, node);
    while (inode && !digest_equal(inode->node->id, node->id))
        inode = inode->chain;
    if (!inode)
        inode = add_inode(inodes, parent, node);
    if (inode) {
        inode->lookups++;
        make_youngest(inodes, inode);
    }
    if (inodes->count > MAX_INODES)
        pthread_cond_signal(&inodes->excess);
    pthread_mutex_unlock(&inodes->lock);
    return inode;
}

void inodes_forget(struct inodes *inodes, struct inode *inode, uint64_t lookups)
{
    pthread_mutex_lock(&inodes->lock);
    inode->lookups -= lookups;
    free_if_unused(inodes, inode);
    pthread_mutex_unlock(&inodes->lock);
}

void inodes_retain(struct inodes *inodes, struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    inode->lookups++;
    pthread_mutex_unlock(&inodes->lock);
}

struct inode_size inodes_size(struct inodes *inodes, const struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    struct inode_size size = inode->size;
    pthread_mutex_unlock(&inodes->lock);
    return size;
}

bool inodes_set_size(struct inodes *inodes, struct inode *inode, uint64_t bytes)
{
    pthread_mutex_lock(&inodes->lock);
    if (inode->size.state == SIZE_UNKNOWN || inode->size.state == SIZE_STREAMED) {
        inode->size = (struct inode_size){SIZE_KNOWN, bytes};
        offer_to_lookups(inodes, inode);
    }
    bool agrees = inode->size.state == SIZE_KNOWN && inode->size.bytes == bytes;
    pthread_mutex_unlock(&inodes->lock);
    return agrees;
}

void inodes_set_streamed(struct inodes *inodes, struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    if (inode->size.state == SIZE_UNKNOWN)
        inode->size.state = SIZE_STREAMED;
    pthread_mutex_unlock(&inodes->lock);
}

bool inodes_set_broken(struct inodes *inodes, struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    if (inode->size.state == SIZE_UNKNOWN && inode->users == 0) {
        inode->size.state = SIZE_BROKEN;
        offer_to_lookups(inodes, inode);
    }
    bool broken = inode->size.state == SIZE_BROKEN;
    pthread_mutex_unlock(&inodes->lock);
    return broken;
}

void inodes_retire(struct inodes *inodes, struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    hide_from_lookups(inodes, inode);
    pthread_mutex_unlock(&inodes->lock);
}

struct content *inodes_use_content(struct inodes *inodes, struct inode *inode,
                                   struct content **offered)
{
    pthread_mutex_lock(&inodes->lock);
    if (!inode->content && inode->size.state != SIZE_BROKEN) {
        inode->content = *offered;
        *offered = NULL;
    }
    struct content *content = inode->content;
    inode->users += content != NULL;
    pthread_mutex_unlock(&inodes->lock);
    return content;
}

void inodes_use_folder(struct inodes *inodes, struct inode *inode)
{
    pthread_mutex_lock(&inodes->lock);
    inode->users++;
    pthread_mutex_unlock(&inodes->lock);
}

void inodes_unuse(struct inodes *inodes, struct inode *inode)
{
    struct content *unused = NULL;
    pthread_mutex_lock(&inodes->lock);
    if (--inode->users == 0) {
        unused = inode->content;
        inode->content = NULL;
        free_if_unused(inodes, inode);
    }
    pthread_mutex_unlock(&inodes->lock);
    content_release(&unused);
}

bool inodes_wait_for_excess(struct inodes *inodes)
{
    pthread_mutex_lock(&inodes->lock);
    /* If all of them were in use last time, only a new lookup is a reason to try again. */
    bool in_vain = inodes->spared > inodes->count;
    inodes->spared = 0;
    for (; !inodes->stopping && (in_vain || inodes->count <= MAX_INODES); in_vain = false)
        pthread_cond_wait(&inodes->excess, &inodes->lock);
    bool stopping = inodes->stopping;
    pthread_mutex_unlock(&inodes->lock);
    return !stopping;
}

void inodes_stop_waiting(struct inodes *inodes)
{
    pthread_mutex_lock(&inodes->lock);
    inodes->stopping = true;
    pthread_cond_signal(&inodes->excess);
    pthread_mutex_unlock(&inodes->lock);
}

bool inodes_take_oldest(struct inodes *inodes, bool (*is_spared)(void *context, ino_t serial),
                        void *context, struct old_entry *entry)
{
    bool taken = false;
    pthread_mutex_lock(&inodes->lock);
    while (!taken && !inodes->stopping && inodes->count > KEPT_INODES &&
           inodes->spared <= inodes->count) {
        struct inode *oldest = CONTAINER_OF(inodes->by_age.next, struct inode, age);
        if (oldest->users > 0 || is_spared(context, inode_serial(oldest->node))) {
            make_youngest(inodes, oldest);
            inodes->spared++;
            continue;
        }
        entry->parent = inode_number(oldest->parent);
        snprintf(entry->name, sizeof entry->name, "%s", oldest->node->name);
        leave_age_order(inodes, oldest);
        list_append(&inodes->asked, &oldest->age);
        taken = true;
    }
    pthread_mutex_unlock(&inodes->lock);
    return taken;
}

static void free_all(struct link *list)
{
    for (struct link *link = list->next, *next; link != list; link = next) {
        next = link->next;
        struct inode *inode = CONTAINER_OF(link, struct inode, age);
        node_release(&inode->node);
        free(inode);
    }
}

void inodes_free(struct inodes *inodes)
{
    if (!inodes)
        return;
    free_all(&inodes->by_age);
    free_all(&inodes->asked);
    node_release(&inodes->root.node);
    pthread_cond_destroy(&inodes->excess);
    pthread_mutex_destroy(&inodes->lock);
    free(inodes);
}
