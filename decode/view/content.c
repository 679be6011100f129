#include "view/content.h"

#include <stdlib.h>

/* Its readers have no state of their own, so they are all the same one. */
struct fixed_content {
    struct content content;
    struct reader reader;
    struct buffer bytes;
};

void reader_close(struct reader **reader)
{
    if (*reader)
        (*reader)->content->ops->close(*reader);
    *reader = NULL;
}

void content_release(struct content **content)
{
    if (*content)
        (*content)->ops->release(*content);
    *content = NULL;
}

static struct fixed_content *fixed_of(struct content *content)
{
    return CONTAINER_OF(content, struct fixed_content, content);
}

static enum status fixed_size(struct content *content, uint64_t enough, uint64_t *size,
                              struct error *error)
{
    (void)enough;
    (void)error;
    *size = fixed_of(content)->bytes.size;
    return OK;
}

static enum status fixed_open(struct content *content, struct reader **reader, struct error *error)
{
    (void)error;
    *reader = &fixed_of(content)->reader;
    return OK;
}

static enum status fixed_read(struct reader *reader, uint64_t offset, size_t size,
                              content_sink_fn *sink, void *context, struct error *error)
{
    const struct buffer *bytes = &fixed_of(reader->content)->bytes;
    if (offset >= bytes->size)
        return sink(context, NULL, 0, error);
    return sink(context, &(struct span){bytes->data + offset, MIN(size, bytes->size - offset)}, 1,
                error);
}

static void fixed_close(struct reader *reader)
{
    (void)reader;
}

static void fixed_release(struct content *content)
{
    buffer_release(&fixed_of(content)->bytes);
    free(fixed_of(content));
}

enum status content_from_buffer(struct buffer *bytes, struct content **content, struct error *error)
{
    static const struct content_ops ops = {fixed_size, fixed_open, fixed_read, fixed_close,
                                           fixed_release};
    struct fixed_content *fixed = bytes->failed ? NULL : malloc(sizeof *fixed);
    if (!fixed) {
        buffer_release(bytes);
        return error_memory(error);
    }
    *fixed = (struct fixed_content){{.ops = &ops}, {&fixed->content}, *bytes};
    *bytes = (struct buffer){0};
    *content = &fixed->content;
    return OK;
}
