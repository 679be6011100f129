/* A view as a content: found in the cache, sized, opened, and read from its blocks. */
#include "view/view.h"

#include <stdlib.h>

#include "view/scheduler.h"

struct view_content {
    struct content content;
    struct job_hold hold;
};

struct view_reader {
    struct reader reader;
    struct interest interest;
};

/* Pieces of pinned blocks. A read that spans many small blocks is copied together instead. */
struct gathering {
    struct span pieces[MOST_PIECES];
    struct cache_entry *pins[MOST_PIECES];
    struct cache_share shares[MOST_PIECES];
    size_t count;
    struct buffer copied;
};

static struct job_hold *hold_of(struct content *content)
{
    return &CONTAINER_OF(content, struct view_content, content)->hold;
}

static enum status start(void *context, struct error *error)
{
    const struct job_hold *hold = context;
    struct job *job = hold->job;
    bool has_columns;
    buffer_release(&job->header);
    TRY(layout_header(job->style, &hold->table->schema, &job->header, &has_columns, error));
    cache_charge(hold->entry, (ptrdiff_t)job->header.capacity);
    job->map.known_bytes = job->header.size;
    job->map.part_count = has_columns ? hold->table->part_count : 0;
    return OK;
}

/* Starts the view, and keeps a lone source open so that it can be replaced under us. */
static enum status begin_use(struct job_hold *hold, struct error *error)
{
    TRY(table_prepare(hold->table, error));
    TRY(once_run(&hold->job->started, start, hold, error));
    struct source *source = hold->table->only_source;
    if (source && source_hold(source, error) != OK)
        return error_prefix(error, "%s", source_path(source));
    return OK;
}

static void end_use(const struct job_hold *hold)
{
    if (hold->table->only_source)
        source_drop(hold->table->only_source);
}

static enum status find_size(struct content *content, uint64_t enough, uint64_t *size,
                             struct error *error)
{
    struct job_hold *hold = hold_of(content);
    if (once_is_done(&hold->job->started) && scheduler_known_size(hold->job, enough, size))
        return OK;
    TRY(begin_use(hold, error));
    enum status status = scheduler_size(*hold, enough, size, error);
    end_use(hold);
    return status;
}

static enum status open_reader(struct content *content, struct reader **reader, struct error *error)
{
    struct job_hold *hold = hold_of(content);
    TRY(begin_use(hold, error));
    struct view_reader *made = malloc(sizeof *made);
    if ((made ? scheduler_open(*hold, &made->interest, error) : error_memory(error)) != OK) {
        end_use(hold);
        free(made);
        return error_status(error);
    }
    made->reader.content = content;
    *reader = &made->reader;
    return OK;
}

static void close_reader(struct reader *reader)
{
    struct view_reader *self = CONTAINER_OF(reader, struct view_reader, reader);
    scheduler_close(&self->interest);
    end_use(hold_of(reader->content));
    free(self);
}

static void release_pieces(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->count; i++)
        cache_release_share(&gathering->pins[i], gathering->shares[i]);
    gathering->count = 0;
}

static void copy_pieces(struct gathering *gathering)
{
    for (size_t i = 0; i < gathering->count; i++)
        buffer_append_span(&gathering->copied, gathering->pieces[i]);
    release_pieces(gathering);
}

static enum status gather(struct interest *reader, uint64_t offset, uint64_t end,
                          struct gathering *gathering, struct error *error)
{
    const struct buffer *header = &reader->hold.job->header;
    if (offset < MIN(end, header->size)) {
        size_t size = MIN(end, header->size) - offset;
        gathering->pieces[gathering->count++] = (struct span){header->data + offset, size};
        offset += size;
    }
    while (offset < end) {
        if (gathering->count == MOST_PIECES)
            copy_pieces(gathering);
        struct block_text text;
        TRY(scheduler_get_text(reader, offset, &text, error));
        size_t skipped = offset - text.block.offset;
        size_t size = MIN(end - offset, text.block.bytes - skipped);
        gathering->pieces[gathering->count] =
            (struct span){(const uint8_t *)cache_data(text.entry) + skipped, size};
        /* A block that is kept counts no shares, and is due only until it has been read through. */
        bool is_done = text.may_be_read_again && skipped + size == text.block.bytes;
        gathering->shares[gathering->count] =
            (struct cache_share){text.may_be_read_again ? 0 : size, is_done ? 0 : text.block.bytes};
        gathering->pins[gathering->count++] = text.entry;
        offset += size;
    }
    if (!gathering->copied.size && !gathering->copied.failed)
        return OK;
    copy_pieces(gathering);
    gathering->pieces[gathering->count++] = buffer_span(&gathering->copied);
    return buffer_check(&gathering->copied, error);
}

static enum status read_view(struct reader *reader, uint64_t offset, size_t size,
                             content_sink_fn *sink, void *context, struct error *error)
{
    struct interest *interest = &CONTAINER_OF(reader, struct view_reader, reader)->interest;
    offset = MIN(offset, INT64_MAX / 2);
    uint64_t end = offset + MIN(size, GIB);
    TRY(scheduler_begin_read(interest, offset, &end, error));

    struct gathering gathering = {0};
    enum status status = gather(interest, offset, end, &gathering, error);
    if (status == OK)
        status = sink(context, gathering.pieces, gathering.count, error);
    release_pieces(&gathering);
    buffer_release(&gathering.copied);
    return status;
}

static void release(struct content *content)
{
    struct job_hold *hold = hold_of(content);
    table_release(&hold->table);
    cache_release(&hold->entry, CACHE_KEEP);
    free(content);
}

struct view_request {
    struct engine *engine;
    const struct style *style;
    struct digest id;
    const char *label;
};

static enum status create(void *context, struct cache_value *value, struct error *error)
{
    const struct view_request *request = context;
    size_t bytes = sizeof(struct job) + strlen(request->label) + 1;
    struct job *job = calloc(1, bytes);
    if (!job)
        return error_memory(error);
    job->engine = request->engine;
    job->style = request->style;
    job->id = request->id;
    pthread_cond_init(&job->progress, NULL);
    list_init(&job->active);
    list_init(&job->ready);
    list_init(&job->interests);
    block_map_init(&job->map);
    memcpy(job->label, request->label, strlen(request->label) + 1);
    *value = (struct cache_value){job, bytes};
    return OK;
}

static void destroy(void *data)
{
    struct job *job = data;
    block_map_release(&job->map);
    pthread_cond_destroy(&job->progress);
    buffer_release(&job->header);
    free(job);
}

enum status view_new(struct engine *engine, struct table *table, const struct style *style,
                     const char *label, struct content **content, struct error *error)
{
    static const struct cache_type cached_view = {create, destroy};
    static const struct content_ops ops = {find_size, open_reader, read_view, close_reader,
                                           release};
    struct view_request request = {engine, style, table->id, label};
    digest_add_digest(&request.id, style->id);
    struct cache_entry *entry;
    TRY(cache_get(engine->cache, (struct cache_key){&cached_view, .owner = request.id}, &request,
                  &entry, error));
    struct view_content *made = malloc(sizeof *made);
    if (!made) {
        cache_release(&entry, CACHE_KEEP);
        return error_memory(error);
    }
    *made = (struct view_content){{&ops, .streams = true},
                                  {cache_data(entry), entry, table_retain(table)}};
    *content = &made->content;
    return OK;
}
