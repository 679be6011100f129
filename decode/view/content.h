/*
 * The bytes of one version of one file in the tree, whatever makes them: a table's text, a
 * workbook, a description. Thread-safe. Calls block until done or until the waiter gives up.
 */
#pragma once

#include "base/buffer.h"
#include "base/waiter.h"

struct content;
struct reader;

#define MOST_PIECES 12

/* Receives a read's bytes in order, in up to MOST_PIECES pieces that are valid only during the
 * call. */
typedef enum status content_sink_fn(void *context, const struct span *pieces, size_t count,
                                    struct error *error);

struct content_ops {
    enum status (*size)(struct content *content, uint64_t enough, uint64_t *size,
                        struct error *error);
    enum status (*open)(struct content *content, struct reader **reader, struct error *error);
    enum status (*read)(struct reader *reader, uint64_t offset, size_t size, content_sink_fn *sink,
                        void *context, struct error *error);
    void (*close)(struct reader *reader);
    void (*release)(struct content *content);
};

struct content {
    const struct content_ops *ops;
    bool streams; /* its first bytes come sooner than its size */
};

/* One open of a content, which must outlive it. Work ahead follows it, and stops with it. */
struct reader {
    struct content *content;
};

/*
 * The exact size if that is less than `enough`. Otherwise it may stop early, with any number from
 * `enough` up to the size. Work done for a waiter that gives up is kept.
 */
MUST_CHECK static inline enum status content_size_up_to(struct content *content, uint64_t enough,
                                                        uint64_t *size, struct error *error)
{
    return content->ops->size(content, enough, size, error);
}

MUST_CHECK static inline enum status content_size(struct content *content, uint64_t *size,
                                                  struct error *error)
{
    return content_size_up_to(content, UINT64_MAX, size, error);
}

/* Sizes nothing. Fails if the content is already known to be broken. */
MUST_CHECK static inline enum status content_open(struct content *content, struct reader **reader,
                                                  struct error *error)
{
    return content->ops->open(content, reader, error);
}

/*
 * Calls `sink` exactly once, with fewer than `size` bytes only at the end of the file; or fails
 * without calling it. Returns what the sink returns. Many threads may share a reader.
 */
MUST_CHECK static inline enum status reader_read(struct reader *reader, uint64_t offset,
                                                 size_t size, content_sink_fn *sink, void *context,
                                                 struct error *error)
{
    return reader->content->ops->read(reader, offset, size, sink, context, error);
}

/* Both clear the pointer. NULL is fine. */
void reader_close(struct reader **reader);
void content_release(struct content **content);

/* A content of these bytes. Empties `bytes`, even on failure. */
MUST_CHECK enum status content_from_buffer(struct buffer *bytes, struct content **content,
                                           struct error *error);
