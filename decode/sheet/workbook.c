/* A workbook is read from its frame, and from a view wherever that has a gap. */
#include "sheet/workbook.h"

#include <stdlib.h>

#include "sheet/frame.h"
#include "sheet/uniform.h"
#include "table/step.h"
#include "view/view.h"

struct workbook {
    struct content content;
    struct cache_entry *entry;
    struct frame *frame;
    struct worksheets worksheets;
    char title[];
};

struct workbook_reader {
    struct reader reader;
    struct reader *rows[MAX_WORKSHEETS];
};

static struct workbook *workbook_of(struct content *content)
{
    return CONTAINER_OF(content, struct workbook, content);
}

static enum status find_size(struct content *content, uint64_t enough, uint64_t *size,
                             struct error *error)
{
    struct workbook *workbook = workbook_of(content);
    if (!workbook->frame->size && enough > 1)
        TRY(frame_measure(workbook->entry, &workbook->worksheets, error));
    *size = MAX(workbook->frame->size, 1); /* no archive is empty */
    return OK;
}

/* The rest of a run of bytes that all come from the frame, or all from one view. */
struct workbook_piece {
    struct reader *rows; /* NULL for the frame */
    uint64_t offset;     /* within the one or the other */
    uint64_t size;
};

static struct workbook_piece piece_at(const struct workbook_reader *reader, uint64_t offset)
{
    const struct workbook *workbook = workbook_of(reader->reader.content);
    uint64_t rows_before = 0;
    for (size_t i = 0; !workbook->frame->deflated && i < workbook->worksheets.count; i++) {
        const struct package_sheet *sheet = &workbook->frame->sheets[i];
        if (offset < sheet->rows_offset)
            return (struct workbook_piece){NULL, offset - rows_before, sheet->rows_offset - offset};
        uint64_t within = offset - sheet->rows_offset;
        if (within < sheet->rows_size)
            return (struct workbook_piece){reader->rows[i], within, sheet->rows_size - within};
        rows_before += sheet->rows_size;
    }
    return (struct workbook_piece){NULL, offset - rows_before, workbook->frame->size - offset};
}

static enum status collect(void *context, const struct span *pieces, size_t count,
                           struct error *error)
{
    for (size_t i = 0; i < count; i++)
        buffer_append_span(context, pieces[i]);
    return buffer_check(context, error);
}

static enum status read_piece(const struct frame *frame, struct workbook_piece piece, size_t size,
                              content_sink_fn *sink, void *context, struct error *error)
{
    if (piece.rows)
        return reader_read(piece.rows, piece.offset, size, sink, context, error);
    return sink(context, &(struct span){frame->bytes.data + piece.offset, size}, 1, error);
}

static enum status read_workbook(struct reader *base, uint64_t offset, size_t size,
                                 content_sink_fn *sink, void *context, struct error *error)
{
    struct workbook_reader *reader = CONTAINER_OF(base, struct workbook_reader, reader);
    const struct workbook *workbook = workbook_of(base->content);
    const struct frame *frame = workbook->frame;
    if (frame_finish(workbook->entry, &workbook->worksheets, error) != OK) {
        if (error->status == ERR_CHANGED)
            cache_forget(workbook->entry); /* with the size that it was given */
        return error_status(error);
    }
    uint64_t total = frame->size;
    if (offset >= total)
        return sink(context, NULL, 0, error);
    size = MIN(size, total - offset);
    struct workbook_piece piece = piece_at(reader, offset);
    if (size <= piece.size)
        return read_piece(frame, piece, size, sink, context, error);

    /* The few reads that cross from one piece to the next are put together in a copy. */
    struct buffer copy = {0};
    enum status status = OK;
    for (size_t done = 0; status == OK && done < size; done += piece.size) {
        piece = piece_at(reader, offset + done);
        piece.size = MIN(piece.size, size - done);
        status = read_piece(frame, piece, piece.size, collect, &copy, error);
    }
    if (status == OK)
        status = sink(context, &(struct span){copy.data, copy.size}, 1, error);
    buffer_release(&copy);
    return status;
}

static void close_reader(struct reader *base)
{
    struct workbook_reader *reader = CONTAINER_OF(base, struct workbook_reader, reader);
    for (size_t i = 0; i < MAX_WORKSHEETS; i++)
        reader_close(&reader->rows[i]);
    free(reader);
}

static enum status open_reader(struct content *content, struct reader **reader, struct error *error)
{
    struct workbook *workbook = workbook_of(content);
    struct workbook_reader *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->reader.content = content;
    enum status status = OK;
    for (size_t i = 0; status == OK && i < workbook->worksheets.count; i++)
        status = content_open(workbook->worksheets.views[i], &made->rows[i], error);
    if (status == OK)
        *reader = &made->reader;
    else
        close_reader(&made->reader);
    return status;
}

static void release(struct content *content)
{
    struct workbook *workbook = workbook_of(content);
    for (size_t i = 0; i < MAX_WORKSHEETS; i++) {
        content_release(&workbook->worksheets.views[i]);
        table_release(&workbook->worksheets.tables[i]);
    }
    cache_release(&workbook->entry, CACHE_KEEP);
    free(workbook);
}

static enum status attach_worksheet(struct worksheets *worksheets, size_t sheet,
                                    struct engine *engine, const struct workbook_plan *plan,
                                    struct error *error)
{
    struct table *columns = NULL;
    if (worksheets->count == 1)
        columns = table_retain(plan->table);
    else
        TRY(step_columns(plan->table, sheet * WORKSHEET_MAX_COLUMNS,
                         worksheet_columns(worksheets, sheet), &columns, error));
    enum status status =
        uniform_table_new(columns, plan->style, &engine->store, &worksheets->tables[sheet], error);
    table_release(&columns);
    TRY(status);
    return view_new(engine, worksheets->tables[sheet], plan->style, plan->label,
                    &worksheets->views[sheet], error);
}

static enum status attach(struct workbook *workbook, struct engine *engine,
                          const struct workbook_plan *plan, struct error *error)
{
    for (size_t i = 0; i < workbook->worksheets.count; i++)
        TRY(attach_worksheet(&workbook->worksheets, i, engine, plan, error));
    struct cache_key key = {&cached_frame, .owner = plan->table->id};
    digest_add_text(&key.owner, plan->title);
    digest_add_digest(&key.owner, plan->style->id);
    TRY(cache_get(engine->cache, key, &workbook->worksheets, &workbook->entry, error));
    workbook->frame = cache_data(workbook->entry);
    return OK;
}

enum status workbook_new(struct engine *engine, const struct workbook_plan *plan,
                         struct content **content, struct error *error)
{
    static const struct content_ops ops = {find_size, open_reader, read_workbook, close_reader,
                                           release};
    size_t sheet_count = plan->columns ? (plan->columns - 1) / WORKSHEET_MAX_COLUMNS + 1 : 1;
    if (sheet_count > MAX_WORKSHEETS)
        return FAIL(error, ERR_LIMIT, "%zu columns are more than a workbook's limit of %d",
                    plan->columns, MAX_WORKSHEETS * WORKSHEET_MAX_COLUMNS);
    size_t title_bytes = strlen(plan->title) + 1;
    struct workbook *workbook = malloc(sizeof *workbook + title_bytes);
    if (!workbook)
        return error_memory(error);
    *workbook = (struct workbook){.content.ops = &ops};
    workbook->worksheets = (struct worksheets){workbook->title, &plan->style->options.scalar,
                                               plan->rows, plan->columns, .count = sheet_count};
    memcpy(workbook->title, plan->title, title_bytes);
    enum status status = attach(workbook, engine, plan, error);
    if (status == OK)
        *content = &workbook->content;
    else
        release(&workbook->content);
    return status;
}
