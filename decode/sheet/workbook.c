/*
 * A workbook is a frame of literal bytes with a gap for each worksheet's rows, which are a view.
 *
 * Its size follows from the views' sizes. Its frame also holds checksums and column widths, so
 * the first read has to go through the whole table once.
 */
#include "sheet/workbook.h"

#include <stdlib.h>

#include "base/once.h"
#include "sheet/package.h"
#include "sheet/widths.h"
#include "table/step.h"
#include "view/view.h"

#define MAX_WORKSHEETS 16
#define CHECKSUM_STEP_BYTES MIB

/* What the cache keeps. Like an idle view, it holds no table. */
struct frame {
    _Atomic uint64_t size; /* 0 until it is known */
    struct once finished;  /* guards all that follows, which does not change afterwards */

    size_t sheets_done;
    bool head_done; /* of the next sheet: its widths are found, and its checksum is begun */
    struct package_sheet sheets[MAX_WORKSHEETS];
    struct buffer bytes;
    uint8_t widths[];
};

struct workbook {
    struct content content;
    struct cache_entry *entry;
    struct frame *frame;
    const struct style *style;
    uint64_t rows;
    size_t columns;
    size_t sheet_count;
    struct table *tables[MAX_WORKSHEETS];
    struct content *views[MAX_WORKSHEETS];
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

static size_t columns_of(const struct workbook *workbook, size_t sheet)
{
    return MIN(workbook->columns - sheet * WORKSHEET_MAX_COLUMNS, WORKSHEET_MAX_COLUMNS);
}

static struct package package_of(const struct workbook *workbook, struct package_sheet *sheets)
{
    return (struct package){workbook->title, workbook->rows, sheets, workbook->sheet_count};
}

static bool known_size(struct content *content, uint64_t *size)
{
    *size = workbook_of(content)->frame->size;
    return *size != 0;
}

static enum status find_size(struct content *content, uint64_t *size, struct error *error)
{
    if (known_size(content, size))
        return OK;
    struct workbook *workbook = workbook_of(content);
    struct package_sheet sheets[MAX_WORKSHEETS] = {0};
    for (size_t i = 0; i < workbook->sheet_count; i++) {
        sheets[i].columns = columns_of(workbook, i);
        TRY(content_size(workbook->views[i], &sheets[i].rows_size, error));
    }
    struct package package = package_of(workbook, sheets);
    struct zip zip = {0};
    package_write(&package, &zip);
    enum status status = buffer_check(&zip.bytes, error);
    if (status == OK) {
        *size = zip_size(&zip);
        workbook->frame->size = *size;
    }
    buffer_release(&zip.bytes);
    return status;
}

/* Finishing the frame. A reader that gives up leaves its progress to the next. */

static enum status begin_sheet(struct workbook *workbook, size_t index, struct error *error)
{
    struct frame *frame = workbook->frame;
    uint8_t *widths = frame->widths + index * WORKSHEET_MAX_COLUMNS;
    TRY(widths_find(workbook->tables[index], &workbook->style->options.scalar, widths, error));
    frame->sheets[index] = (struct package_sheet){columns_of(workbook, index), .widths = widths};

    struct package package = package_of(workbook, frame->sheets);
    struct buffer head = {0};
    package_append_head(&package, index, &head);
    frame->sheets[index].crc = zip_crc(0, buffer_span(&head));
    enum status status = buffer_check(&head, error);
    buffer_release(&head);
    return status;
}

static enum status add_to_checksum(void *context, const struct span *pieces, size_t count,
                                   struct error *error)
{
    (void)error;
    struct package_sheet *sheet = context;
    for (size_t i = 0; i < count; i++) {
        sheet->crc = zip_crc(sheet->crc, pieces[i]);
        sheet->rows_size += pieces[i].size;
    }
    return OK;
}

static enum status checksum_rows(struct package_sheet *sheet, struct reader *rows,
                                 struct error *error)
{
    for (;;) {
        uint64_t offset = sheet->rows_size;
        TRY(waiter_check(error));
        TRY(reader_read(rows, offset, CHECKSUM_STEP_BYTES, add_to_checksum, sheet, error));
        if (sheet->rows_size - offset < CHECKSUM_STEP_BYTES)
            return OK;
    }
}

static enum status finish_frame(void *context, struct error *error)
{
    struct workbook_reader *reader = context;
    struct workbook *workbook = workbook_of(reader->reader.content);
    struct frame *frame = workbook->frame;
    for (; frame->sheets_done < workbook->sheet_count; frame->sheets_done++) {
        size_t index = frame->sheets_done;
        if (!frame->head_done)
            TRY(begin_sheet(workbook, index, error));
        frame->head_done = true;
        TRY(checksum_rows(&frame->sheets[index], reader->rows[index], error));
        frame->head_done = false;
    }
    struct package package = package_of(workbook, frame->sheets);
    struct zip zip = {0};
    package_write(&package, &zip);
    if (zip.bytes.failed) {
        buffer_release(&zip.bytes);
        return error_memory(error);
    }
    frame->bytes = zip.bytes;
    frame->size = zip_size(&zip);
    cache_charge(workbook->entry, (ptrdiff_t)zip.bytes.capacity);
    return OK;
}

/* Reading. */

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
    for (size_t i = 0; i < workbook->sheet_count; i++) {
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
    struct frame *frame = workbook_of(base->content)->frame;
    TRY(once_run(&frame->finished, finish_frame, reader, error));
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
    for (size_t i = 0; status == OK && i < workbook->sheet_count; i++)
        status = content_open(workbook->views[i], &made->rows[i], error);
    if (status == OK)
        *reader = &made->reader;
    else
        close_reader(&made->reader);
    return status;
}

/* Life cycle. */

static void frame_free(void *data)
{
    struct frame *frame = data;
    buffer_release(&frame->bytes);
    free(frame);
}

static enum status frame_new(void *context, struct cache_value *value, struct error *error)
{
    const struct workbook *workbook = context;
    size_t bytes = sizeof(struct frame) + workbook->columns;
    struct frame *frame = calloc(1, bytes);
    if (!frame)
        return error_memory(error);
    *value = (struct cache_value){frame, bytes};
    return OK;
}

static const struct cache_type cached_frame = {frame_new, frame_free};

static void release(struct content *content)
{
    struct workbook *workbook = workbook_of(content);
    for (size_t i = 0; i < MAX_WORKSHEETS; i++) {
        content_release(&workbook->views[i]);
        table_release(&workbook->tables[i]);
    }
    cache_release(&workbook->entry, CACHE_KEEP);
    free(workbook);
}

static enum status attach(struct workbook *workbook, struct engine *engine,
                          const struct workbook_plan *plan, struct error *error)
{
    for (size_t i = 0; i < workbook->sheet_count; i++) {
        if (workbook->sheet_count == 1)
            workbook->tables[i] = table_retain(plan->table);
        else
            TRY(step_columns(plan->table, i * WORKSHEET_MAX_COLUMNS, columns_of(workbook, i),
                             &workbook->tables[i], error));
        TRY(view_new(engine, workbook->tables[i], plan->style, plan->label, &workbook->views[i],
                     error));
    }
    struct cache_key key = {&cached_frame, .owner = plan->table->id};
    digest_add_text(&key.owner, plan->title);
    digest_add_digest(&key.owner, plan->style->id);
    TRY(cache_get(engine_cache(engine), key, workbook, &workbook->entry, error));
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
    *workbook = (struct workbook){.content = {&ops},
                                  .style = plan->style,
                                  .rows = plan->rows,
                                  .columns = plan->columns,
                                  .sheet_count = sheet_count};
    memcpy(workbook->title, plan->title, title_bytes);
    enum status status = attach(workbook, engine, plan, error);
    if (status == OK)
        *content = &workbook->content;
    else
        release(&workbook->content);
    return status;
}
