/* Paths below a mount of the sample folder: steps, selectors, conditions and names. */
#include <limits.h>

#include "fs/tree/tree.h"
#include "fuzz.h"

#define READ_BYTES (4 * KIB)

static enum status ignore_entry(void *context, const char *name, mode_t type, struct error *error)
{
    (void)context, (void)type, (void)error;
    REQUIRE(name[0] && !strchr(name, '/') && strlen(name) <= NAME_MAX);
    return OK;
}

static enum status count_bytes(void *context, const struct span *pieces, size_t count,
                               struct error *error)
{
    (void)error;
    for (size_t i = 0; i < count; i++)
        *(uint64_t *)context += pieces[i].size;
    return OK;
}

/* The sample is sound, so whatever can be found in it can be read. */
static void read_start(struct tree *tree, struct node *file, struct request *request)
{
    struct error error;
    struct content *content;
    struct reader *reader;
    uint64_t size;
    uint64_t read = 0;
    REQUIRE(tree_content(tree, file, request, &content, &error) == OK);
    REQUIRE(content_size(content, &size, &error) == OK);
    REQUIRE(content_open(content, &reader, &error) == OK);
    REQUIRE(reader_read(reader, 0, READ_BYTES, count_bytes, &read, &error) == OK);
    REQUIRE(read == MIN(size, READ_BYTES));
    reader_close(&reader);
    content_release(&content);
}

/* Names below a step with a mistake can be looked up, and are missing only when they are used. */
static bool is_below_mistake(struct tree *tree, const struct node *node, struct request *request)
{
    struct error error;
    struct node *cause = NULL;
    for (; node->parent && !cause; node = node->parent) {
        if (tree_lookup(tree, node->parent, "error.txt", request, &cause, &error) != OK)
            cause = NULL;
    }
    bool found = cause != NULL;
    node_release(&cause);
    return found;
}

/* Leaves `*node` NULL if the path leads nowhere. */
static void follow(struct tree *tree, struct span path, struct request *request, struct node **node)
{
    for (struct cursor in = cursor_over(path); *node && in.left && node_is_folder(*node);) {
        char name[NAME_MAX + 1] = "";
        struct span part = fuzz_take_until(&in, "/");
        memcpy(name, part.data, MIN(part.size, NAME_MAX));
        /* The kernel deals with these. */
        if (!name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        struct error error;
        if (tree_descend(tree, node, name, request, &error) != OK) {
            REQUIRE(error.text[0]);
            node_release(node);
        }
    }
}

void fuzz_path(struct span input)
{
    const struct tree_options options = {.engine = {.cache_bytes = 8 * MIB, .threads = 1},
                                         .listed[FORMAT_CSV] = true};
    struct error error;
    struct tree *tree;
    struct node *node;
    struct request request = {0};
    REQUIRE(tree_new(&options, &tree, &error) == OK);
    REQUIRE(tree_root(SAMPLE_FOLDER, &node, &error) == OK);

    follow(tree, input, &request, &node);
    if (node && node_is_folder(node)) {
        enum status status = tree_list(tree, node, &request, ignore_entry, NULL, &error);
        REQUIRE(status == OK ||
                (status == ERR_NOT_FOUND && is_below_mistake(tree, node, &request)));
    } else if (node) {
        read_start(tree, node, &request);
    }
    node_release(&node);
    request_release(&request);
    tree_free(tree);
}
