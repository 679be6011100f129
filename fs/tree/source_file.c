/* A file of the source that is not Parquet, shown as it is. */

#include <stdlib.h>

#include "base/source.h"
#include "fs/tree/internal.h"

/* Its readers have no state of their own, but each holds the source open. */
struct source_content {
    struct content content;
    struct reader reader;
    struct source *source;
};

static struct source *source_of(struct content *content)
{
    return CONTAINER_OF(content, struct source_content, content)->source;
}

static enum status size_source(struct content *content, uint64_t enough, uint64_t *size,
                               struct error *error)
{
    (void)enough, (void)error;
    *size = source_size(source_of(content));
    return OK;
}

static enum status open_source(struct content *content, struct reader **reader, struct error *error)
{
    if (source_hold(source_of(content), error) != OK)
        return error_prefix(error, "%s", source_path(source_of(content)));
    *reader = &CONTAINER_OF(content, struct source_content, content)->reader;
    return OK;
}

static enum status read_source(struct reader *reader, uint64_t offset, size_t size,
                               content_sink_fn *sink, void *context, struct error *error)
{
    struct source *source = source_of(reader->content);
    if (offset >= source_size(source))
        return sink(context, NULL, 0, error);
    size = MIN(size, source_size(source) - offset);
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return error_memory(error);
    enum status status = source_read(source, offset, size, bytes, error) == OK
                             ? sink(context, &(struct span){bytes, size}, 1, error)
                             : error_prefix(error, "%s", source_path(source));
    free(bytes);
    return status;
}

static void close_source(struct reader *reader)
{
    source_drop(source_of(reader->content));
}

static void release_source(struct content *content)
{
    source_free(source_of(content));
    free(CONTAINER_OF(content, struct source_content, content));
}

enum status source_file_content(const struct call *call, const struct node *file,
                                struct content **content)
{
    static const struct content_ops ops = {size_source, open_source, read_source, close_source,
                                           release_source};
    struct place place;
    TRY(call_find_source(call, file->detail, R_OK, &place));
    if (!digest_equal(file_version(place.path, &place.facts), file->version.table))
        return FAIL(call->error, ERR_CHANGED, "%s: changed while it was being opened; try again",
                    file->detail);

    struct source *source;
    TRY(source_new(place.path, &place.facts, &source, call->error));
    struct source_content *made = malloc(sizeof *made);
    if (!made) {
        source_free(source);
        return error_memory(call->error);
    }
    *made = (struct source_content){{.ops = &ops}, {&made->content}, source};
    *content = &made->content;
    return OK;
}
