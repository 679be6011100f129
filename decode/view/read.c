/* A view's readers: following their pattern, and putting a read together from blocks. */
#include <stdlib.h>

#include "view/state.h"

/* The kernel's read-ahead requests overtake one another by up to about this much. */
#define SEQUENCE_SLOP_BYTES (2 * MIB)
#define MOST_PIECES 12
#define MOST_READER_TEXT_BYTES (10 * MIB) /* of all readers together */

/* Pieces of pinned blocks. A read that spans many small blocks is copied together instead. */
struct gathering {
    struct span pieces[MOST_PIECES];
    struct cache_entry *pins[MOST_PIECES];
    enum cache_hint hints[MOST_PIECES];
    size_t count;
    struct buffer copied;
};

/* Enough for every worker to be a run or two ahead, but all readers must fit in the cache. */
static uint64_t window_bytes(const struct engine *engine)
{
    uint64_t share = cache_budget(engine->cache)->usual / 4 / engine->reader_count;
    return MIN(((uint64_t)engine->workers.most + 1) * RUN_BYTES, share);
}

/* Work ahead grows with the streak, so that `head` and random reads set off next to none. */
static void follow(struct view *view, struct view_reader *reader, uint64_t offset, uint64_t end)
{
    bool in_sequence = offset <= reader->end + MIN(reader->streak, SEQUENCE_SLOP_BYTES) &&
                       offset + MIN(reader->streak, SEQUENCE_SLOP_BYTES) >= reader->end;
    if (!in_sequence) {
        reader->streak = reader->end = reader->horizon = 0;
        reader->next_block = 0;
    }
    uint64_t ahead = MIN(reader->streak * 2, window_bytes(view->engine));
    reader->start = offset;
    reader->end = MAX(reader->end, end);
    reader->horizon = MAX(reader->horizon, reader->end + ahead);
    reader->streak += end - offset;
    /* The read sees to its own first block. */
    size_t count;
    survey_blocks(&view->survey, &count);
    size_t after = MIN(survey_find(&view->survey, offset) + 1, count);
    reader->next_block = MAX(reader->next_block, after);
}

static void release_pieces(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->count; i++)
        cache_release(&gathering->pins[i], gathering->hints[i]);
    gathering->count = 0;
}

static void copy_pieces(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->count; i++)
        buffer_append_span(&gathering->copied, gathering->pieces[i]);
    release_pieces(gathering);
}

/* With the lock: swaps the reader's own pin for one on `text`. The caller releases the old one. */
static struct cache_entry *remember_text(struct engine *engine, struct view_reader *reader,
                                         struct cache_entry *text, size_t bytes)
{
    struct cache_entry *old = reader->text;
    if (old == text)
        return NULL;
    engine->reader_text_bytes -= reader->text_bytes;
    bool fits = engine->reader_text_bytes < MOST_READER_TEXT_BYTES;
    reader->text = fits ? cache_retain(text) : NULL;
    reader->text_bytes = fits ? bytes : 0;
    engine->reader_text_bytes += reader->text_bytes;
    return old;
}

/* Adds the bytes from `*offset` to the end of their block, or to `end`. */
static enum status gather_block(struct view *view, struct view_reader *reader, uint64_t *offset,
                                uint64_t end, struct gathering *gathering, struct error *error)
{
    if (gathering->count == MOST_PIECES)
        copy_pieces(gathering);
    struct cache_entry *text;
    size_t count;
    engine_lock(view->engine);
    size_t index = survey_find(&view->survey, *offset);
    const struct block block = survey_blocks(&view->survey, &count)[index];
    /* Behind a long sequence, the kernel's cache or the pipe has the text. */
    enum pace pace = reader->streak > RUN_BYTES ? PACE_STREAM : PACE_GLANCE;
    enum cache_hint hint = pace_hint(pace);
    enum status status = render_block(view, index, pace, &text, error);
    struct cache_entry *old =
        status == OK ? remember_text(view->engine, reader, text, block.bytes) : NULL;
    engine_unlock(view->engine);
    cache_release(&old, hint);
    TRY(status);

    size_t size = MIN(end, block.offset + block.bytes) - *offset;
    gathering->pieces[gathering->count] =
        (struct span){(const uint8_t *)cache_data(text) + (*offset - block.offset), size};
    gathering->hints[gathering->count] = hint;
    gathering->pins[gathering->count++] = text;
    *offset += size;
    return OK;
}

static enum status gather(struct view *view, struct view_reader *reader, uint64_t offset,
                          uint64_t end, struct gathering *gathering, struct error *error)
{
    if (offset < MIN(end, view->header.size)) {
        size_t size = MIN(end, view->header.size) - offset;
        gathering->pieces[gathering->count++] = (struct span){view->header.data + offset, size};
        offset += size;
    }
    while (offset < end)
        TRY(gather_block(view, reader, &offset, end, gathering, error));
    if (!gathering->copied.size && !gathering->copied.failed)
        return OK;
    copy_pieces(gathering);
    gathering->pieces[gathering->count++] = buffer_span(&gathering->copied);
    return buffer_check(&gathering->copied, error);
}

enum status view_read(struct reader *reader, uint64_t offset, size_t size, content_sink_fn *sink,
                      void *context, struct error *error)
{
    struct view_reader *self = CONTAINER_OF(reader, struct view_reader, reader);
    struct view *view = CONTAINER_OF(reader->content, struct view, content);
    offset = MIN(offset, INT64_MAX / 2);
    uint64_t end = offset + MIN(size, GIB);

    /* Another thread may move the reader elsewhere meanwhile, so this read is a demand of its own.
     */
    struct view_reader own = {.start = offset, .horizon = end, .next_block = SIZE_MAX};
    engine_lock(view->engine);
    follow(view, self, offset, end);
    list_append(&view->readers, &own.link);
    enum status status = explore_until(view, end, error);
    list_remove(&own.link);
    end = MIN(end, view->survey.known_bytes);
    if (status == OK)
        view_post(view, false);
    engine_unlock(view->engine);
    TRY(status);

    struct gathering gathering = {0};
    status = gather(view, self, offset, end, &gathering, error);
    if (status == OK)
        status = sink(context, gathering.pieces, gathering.count, error);
    release_pieces(&gathering);
    buffer_release(&gathering.copied);
    return status;
}
