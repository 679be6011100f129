/*
 * inject PATH [INDEX_FOLDER] reads a view again and again, each time on a fresh tree and with a
 * later call failing, until a read meets no fault. It does so for each kind of fault.
 *
 * A read that meets a fault must give the right text or blame the moment, not the file; the same
 * tree must then give the right text; and no descriptor may be left open. A sanitized build also
 * finds memory that leaks.
 */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

#include "fs/tree/tree.h"
#include "hooks.h"

static const char *const fault_names[] = {"allocation", "read", "descriptor"};

struct trial {
    const char *path;
    struct tree_options options;
    struct buffer expected;
    struct buffer found; /* never grows while a fault is armed */
    struct error error;
};

static enum status collect(void *context, const struct span *pieces, size_t count,
                           struct error *error)
{
    for (size_t i = 0; i < count; i++)
        buffer_append_span(context, pieces[i]);
    return buffer_check(context, error);
}

/* As most programs do through a mount: the size, and then that many bytes. */
static enum status read_content(struct content *content, struct buffer *out, struct error *error)
{
    uint64_t size;
    struct reader *reader;
    TRY(content_size(content, &size, error));
    TRY(content_open(content, &reader, error));
    enum status status = reader_read(reader, 0, size, collect, out, error);
    reader_close(&reader);
    return status;
}

static enum status read_view(struct tree *tree, struct trial *trial, struct buffer *out)
{
    struct request request = {0};
    struct node *file = NULL;
    struct content *content = NULL;
    out->size = 0;
    enum status status = tree_resolve(tree, trial->path, &request, &file, &trial->error);
    if (status == OK)
        status = tree_content(tree, file, &request, &content, &trial->error);
    if (status == OK)
        status = read_content(content, out, &trial->error);
    content_release(&content);
    node_release(&file);
    request_release(&request);
    return status;
}

static struct tree *new_tree(struct trial *trial)
{
    struct tree *tree;
    if (tree_new(&trial->options, &tree, &trial->error) != OK)
        abort();
    return tree;
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        abort();
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static bool is_right(const struct trial *trial)
{
    return span_equal(buffer_span(&trial->found), buffer_span(&trial->expected));
}

/* Returns what went wrong, or NULL. */
static const char *read_with_fault(struct trial *trial, enum fault fault, long passes, bool *met)
{
    const size_t descriptors = count_descriptors();
    struct tree *tree = new_tree(trial);
    trial->error.text[0] = '\0';
    hooks_arm(fault, passes);
    enum status status = read_view(tree, trial, &trial->found);
    *met = hooks_disarm();

    const char *problem = NULL;
    if (status == OK && !is_right(trial))
        problem = "the text is wrong";
    else if (status != OK && (!*met || (status != ERR_MEMORY && status != ERR_IO)))
        problem = "the file or the path is blamed";
    else if (read_view(tree, trial, &trial->found) != OK)
        problem = "the next read fails too";
    else if (!is_right(trial))
        problem = "the next read's text is wrong";
    tree_free(tree);
    if (!problem && count_descriptors() != descriptors)
        problem = "a descriptor is left open";
    return problem;
}

static bool try_each_call(struct trial *trial, enum fault fault)
{
    bool sound = true;
    long passes = 0;
    for (bool met = true; met; passes++) {
        const char *problem = read_with_fault(trial, fault, passes, &met);
        if (problem)
            fprintf(stderr, "%s: %s %ld: %s: %s\n", trial->path, fault_names[fault], passes + 1,
                    problem, trial->error.text);
        sound &= !problem;
    }
    printf("%s: %ld faults of kind %s\n", trial->path, passes - 1, fault_names[fault]);
    return sound && passes > 1; /* or else the hooks do not work */
}

int main(int count, char **arguments)
{
    if (count < 2)
        return EXIT_FAILURE;
    struct trial trial = {
        .path = arguments[1],
        .options.engine = {.cache_bytes = 16 * MIB, .threads = 2, .index_folder = arguments[2]},
    };
    struct tree *tree = new_tree(&trial);
    bool sound = read_view(tree, &trial, &trial.expected) == OK &&
                 buffer_reserve(&trial.found, trial.expected.size + MIB);
    tree_free(tree);

    if (!sound) {
        fprintf(stderr, "%s\n", trial.error.text);
    } else {
        for (enum fault fault = 0; fault < FAULT_COUNT; fault++)
            sound &= try_each_call(&trial, fault);
    }
    buffer_release(&trial.expected);
    buffer_release(&trial.found);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
