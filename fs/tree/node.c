#include "fs/tree/node.h"

#include <assert.h>
#include <stdlib.h>

#define READ_BITS (S_IRUSR | S_IRGRP | S_IROTH)
#define SEARCH_BITS (S_IXUSR | S_IXGRP | S_IXOTH)

struct node_facts node_facts_of(const struct file_facts *source)
{
    uint64_t bytes = S_ISREG(source->mode) ? (uint64_t)source->size : UINT64_MAX;
    return (struct node_facts){source->owner, source->group, source->mode, source->modified, bytes};
}

struct node_facts node_facts_shown(enum node_kind kind, struct node_facts source)
{
    mode_t readers = source.mode & READ_BITS;
    mode_t searchers = S_ISDIR(source.mode) ? source.mode & SEARCH_BITS : readers >> 2;
    if (kind == NODE_LINK)
        source.mode = S_IFLNK | ACCESSPERMS;
    else
        source.mode = kind < NODE_LINK ? S_IFDIR | readers | searchers : S_IFREG | readers;
    return source;
}

enum status node_new(struct node *parent, const struct node_plan *plan, struct node **node,
                     struct error *error)
{
    assert(parent || plan->facts);
    const char *detail = plan->detail ? plan->detail : "";
    size_t name_size = strlen(plan->name) + 1;
    size_t detail_size = strlen(detail) + 1;
    struct node *made = malloc(sizeof *made + name_size + detail_size);
    if (!made)
        return error_memory(error);

    made->parent = parent ? node_retain(parent) : NULL;
    atomic_init(&made->references, 1);
    made->kind = plan->kind;
    made->is_provisional = false;
    made->facts = node_facts_shown(plan->kind, plan->facts ? *plan->facts : parent->facts);
    made->version = plan->version;
    memcpy(made->name, plan->name, name_size);
    made->detail = memcpy(made->name + name_size, detail, detail_size);

    made->id = parent ? parent->id : (struct digest){0};
    digest_add_number(&made->id, plan->kind);
    digest_add(&made->id, made->name, name_size + detail_size);
    digest_add_digest(&made->id, plan->version.table);
    *node = made;
    return OK;
}

struct node *node_retain(struct node *node)
{
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
    return node;
}

void node_release(struct node **node)
{
    struct node *next = *node;
    *node = NULL;
    while (next && atomic_fetch_sub_explicit(&next->references, 1, memory_order_acq_rel) == 1) {
        struct node *parent = next->parent;
        free(next);
        next = parent;
    }
}

const struct node *node_origin(const struct node *node)
{
    while (node->kind != NODE_FOLDER && node->kind != NODE_FILE_TABLE &&
           node->kind != NODE_SOURCE_FILE)
        node = node->parent;
    return node;
}

const char *node_path(const struct node *node, char room[PATH_MAX])
{
    char *start = room + PATH_MAX;
    for (char after = '\0'; node && strlen(node->name) < (size_t)(start - room); after = '/') {
        *--start = after;
        start -= strlen(node->name);
        memcpy(start, node->name, strlen(node->name));
        node = node->parent;
    }
    return start < room + PATH_MAX ? start : "";
}
