#include "base/log.h"
#include "commands.h"
#include "dataset/dataset.h"
#include "dataset/recognize.h"
#include "output.h"

/* The first reads are small, so that `head` has its lines after the least work. */
#define FIRST_READ_BYTES (16 * KIB)
#define READ_BYTES MIB

struct stream {
    content_sink_fn *sink;
    void *context;
    uint64_t offset;
};

static enum status pass_on(void *context, const struct span *pieces, size_t count,
                           struct error *error)
{
    struct stream *stream = context;
    for (size_t i = 0; i < count; i++)
        stream->offset += pieces[i].size;
    return stream->sink(stream->context, pieces, count, error);
}

static enum status read_to_end(struct reader *reader, struct stream *stream, struct error *error)
{
    for (size_t size = FIRST_READ_BYTES;; size = MIN(2 * size, READ_BYTES)) {
        uint64_t end = stream->offset + size;
        TRY(reader_read(reader, stream->offset, size, pass_on, stream, error));
        if (stream->offset < end)
            return OK;
    }
}

enum status stream_file(struct tree *tree, struct node *file, struct request *request,
                        content_sink_fn *sink, void *context, struct error *error)
{
    struct content *content;
    TRY(tree_content(tree, file, request, &content, error));
    struct reader *reader = NULL;
    enum status status = content_open(content, &reader, error);
    if (status == OK)
        status = read_to_end(reader, &(struct stream){sink, context, 0}, error);
    reader_close(&reader);
    content_release(&content);
    return status;
}

/* A folder that is plainly one table stands for that table's table.csv. */
static enum status find_file(struct tree *tree, const char *path, struct request *request,
                             struct node **node, struct error *error)
{
    TRY(tree_resolve(tree, path, request, node, error));
    if ((*node)->kind == NODE_FOLDER) {
        const char *folder = (*node)->detail;
        bool is_lake;
        TRY(dataset_is_lake(folder, &is_lake, error));
        if (!is_lake && !recognize_one_table(folder))
            return FAIL(error, ERR_USAGE,
                        "%s: is a folder; add /_all to read all the Parquet files in it", path);
        TRY(tree_descend(tree, node, "_all", request, error));
    }
    if (node_is_table(*node))
        return tree_descend(tree, node, "table.csv", request, error);
    if ((*node)->kind == NODE_STEP)
        return FAIL(error, ERR_USAGE,
                    "%s: this step needs an argument; the table's README.txt has examples", path);
    if (node_is_folder(*node))
        return FAIL(error, ERR_USAGE, "%s: is a folder; name something in it", path);
    return OK;
}

bool command_cat(struct tree *tree, char **paths, size_t count)
{
    struct output output;
    output_init(&output);
    waiter_swap(&output.waiter);
    bool all_well = true;
    for (size_t i = 0; i < count && !output.failed && !output.closed; i++) {
        struct error error;
        struct request request = {0};
        struct node *file = NULL;
        enum status status = find_file(tree, paths[i], &request, &file, &error);
        if (status == OK)
            status = stream_file(tree, file, &request, output_write, &output, &error);
        if (status != OK && !output.closed) {
            log_line("%s", error.text);
            all_well = false;
        }
        node_release(&file);
        request_release(&request);
    }
    waiter_swap(NULL);
    output_release(&output);
    return all_well;
}
