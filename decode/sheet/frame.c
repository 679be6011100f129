#include "sheet/frame.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "sheet/widths.h"

/* A deflated workbook is made whole in memory before its size is known, so only small ones are. */
#define MAX_DEFLATED_CELLS 2100000
#define MAX_DEFLATED_XML_BYTES (256 * MIB)

/* XML is read so much at a time, and deflated in so many slices side by side. */
#define XML_STEP_BYTES (2 * MIB)
#define SLICES 8
#define SLICE_BYTES (XML_STEP_BYTES / SLICES)

struct framing {
    struct cache_entry *entry;
    struct frame *frame;
    const struct worksheets *worksheets;
    struct package package;
};

static struct package package_of(const struct worksheets *worksheets, struct package_sheet *sheets)
{
    return (struct package){worksheets->title, worksheets->rows, sheets, worksheets->count};
}

static enum status decide_deflation(const struct worksheets *worksheets, bool *deflated,
                                    struct error *error)
{
    bool few_cells = worksheets->rows * worksheets->columns <= MAX_DEFLATED_CELLS;
    uint64_t total = 0;
    for (size_t i = 0; few_cells && i < worksheets->count; i++) {
        uint64_t size = 0;
        TRY(content_size(worksheets->views[i], &size, error));
        total += size;
    }
    *deflated = few_cells && total <= MAX_DEFLATED_XML_BYTES;
    return OK;
}

struct deflation {
    struct buffer xml; /* in one piece, so that slices do not depend on the view's blocks */
    struct buffer slices[SLICES];
};

static enum status deflate_slice(void *context, size_t index, unsigned thread, struct error *error)
{
    (void)thread;
    struct deflation *deflation = context;
    size_t start = index * SLICE_BYTES;
    struct span xml = {deflation->xml.data + start, MIN(deflation->xml.size - start, SLICE_BYTES)};
    zip_deflate(xml, false, &deflation->slices[index]);
    return buffer_check(&deflation->slices[index], error);
}

/* Appends all or nothing, so that the step can be tried again. */
static enum status deflate_step(struct framing *framing, const struct span *pieces, size_t count,
                                struct buffer *out, struct error *error)
{
    struct deflation deflation = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append_span(&deflation.xml, pieces[i]);
    enum status status = buffer_check(&deflation.xml, error);
    if (status == OK)
        status = parallel_for((deflation.xml.size + SLICE_BYTES - 1) / SLICE_BYTES,
                              table_threads(framing->worksheets->tables[0]), deflate_slice,
                              &deflation, error);
    const struct buffer before = *out;
    for (struct buffer *slice = deflation.slices; slice < deflation.slices + SLICES; slice++) {
        if (status == OK && !buffer_try_append(out, slice->data, slice->size)) {
            out->size = before.size;
            status = error_memory(error);
        }
        buffer_release(slice);
    }
    cache_charge(framing->entry, (ptrdiff_t)(out->capacity - before.capacity));
    buffer_release(&deflation.xml);
    return status;
}

/* Adds a worksheet's head, or a step of its rows. Neither is longer than XML_STEP_BYTES. */
static enum status add_xml(struct framing *framing, struct package_sheet *sheet,
                           const struct span *pieces, size_t count, struct error *error)
{
    if (framing->frame->deflated)
        TRY(deflate_step(framing, pieces, count, &sheet->deflated, error));
    for (size_t i = 0; i < count; i++)
        sheet->crc = zip_crc(sheet->crc, pieces[i]);
    return OK;
}

static enum status add_head(struct framing *framing, size_t index, struct error *error)
{
    const struct worksheets *worksheets = framing->worksheets;
    struct package_sheet *sheet = &framing->frame->sheets[index];
    uint8_t *widths = framing->frame->widths + index * WORKSHEET_MAX_COLUMNS;
    TRY(widths_find(worksheets->tables[index], worksheets->options, widths, error));
    sheet->columns = worksheet_columns(worksheets, index);
    sheet->widths = widths;

    struct buffer head = {0};
    package_append_head(&framing->package, index, &head);
    struct span xml = buffer_span(&head);
    enum status status =
        head.failed ? error_memory(error) : add_xml(framing, sheet, &xml, 1, error);
    buffer_release(&head);
    return status;
}

static enum status add_step(void *context, const struct span *pieces, size_t count,
                            struct error *error)
{
    struct framing *framing = context;
    struct package_sheet *sheet = &framing->frame->sheets[framing->frame->sheets_done];
    TRY(add_xml(framing, sheet, pieces, count, error));
    for (size_t i = 0; i < count; i++)
        sheet->rows_size += pieces[i].size;
    return OK;
}

static enum status add_rows(struct framing *framing, size_t index, struct error *error)
{
    const struct package_sheet *sheet = &framing->frame->sheets[index];
    struct reader *rows = NULL;
    enum status status = content_open(framing->worksheets->views[index], &rows, error);
    for (bool more = true; status == OK && more;) {
        uint64_t offset = sheet->rows_size;
        status = waiter_check(error);
        if (status == OK)
            status = reader_read(rows, offset, XML_STEP_BYTES, add_step, framing, error);
        more = sheet->rows_size - offset == XML_STEP_BYTES;
    }
    reader_close(&rows);
    return status;
}

static enum status write_archive(struct framing *framing, struct error *error)
{
    struct frame *frame = framing->frame;
    struct zip zip = {.deflates = frame->deflated};
    package_write(&framing->package, &zip);
    if (zip.bytes.failed) {
        buffer_release(&zip.bytes);
        return error_memory(error);
    }
    buffer_shrink(&zip.bytes);
    frame->bytes = zip.bytes;
    frame->size = zip_size(&zip);
    ptrdiff_t growth = (ptrdiff_t)zip.bytes.capacity;
    for (size_t i = 0; i < frame->sheets_done; i++) {
        growth -= (ptrdiff_t)frame->sheets[i].deflated.capacity;
        buffer_release(&frame->sheets[i].deflated);
    }
    cache_charge(framing->entry, growth);
    return OK;
}

static enum status finish(void *context, struct error *error)
{
    struct framing *framing = context;
    struct frame *frame = framing->frame;
    TRY(decide_deflation(framing->worksheets, &frame->deflated, error));
    for (; frame->sheets_done < framing->worksheets->count; frame->sheets_done++) {
        if (!frame->head_done)
            TRY(add_head(framing, frame->sheets_done, error));
        frame->head_done = true;
        TRY(add_rows(framing, frame->sheets_done, error));
        frame->head_done = false;
    }
    return write_archive(framing, error);
}

enum status frame_finish(struct cache_entry *frame, const struct worksheets *worksheets,
                         struct error *error)
{
    struct framing framing = {frame, cache_data(frame), .worksheets = worksheets};
    framing.package = package_of(worksheets, framing.frame->sheets);
    return once_run(&framing.frame->finished, finish, &framing, error);
}

enum status frame_measure(struct cache_entry *frame, const struct worksheets *worksheets,
                          struct error *error)
{
    bool deflated = false;
    TRY(decide_deflation(worksheets, &deflated, error));
    if (deflated)
        return frame_finish(frame, worksheets, error);

    struct package_sheet sheets[MAX_WORKSHEETS] = {0};
    for (size_t i = 0; i < worksheets->count; i++) {
        sheets[i].columns = worksheet_columns(worksheets, i);
        TRY(content_size(worksheets->views[i], &sheets[i].rows_size, error));
    }
    struct package package = package_of(worksheets, sheets);
    struct zip zip = {0};
    package_write(&package, &zip);
    enum status status = buffer_check(&zip.bytes, error);
    if (status == OK)
        ((struct frame *)cache_data(frame))->size = zip_size(&zip);
    buffer_release(&zip.bytes);
    return status;
}

static enum status frame_new(void *context, struct cache_value *value, struct error *error)
{
    const struct worksheets *worksheets = context;
    size_t bytes = sizeof(struct frame) + worksheets->columns;
    struct frame *frame = calloc(1, bytes);
    if (!frame)
        return error_memory(error);
    *value = (struct cache_value){frame, bytes};
    return OK;
}

static void frame_free(void *data)
{
    struct frame *frame = data;
    for (size_t i = 0; i < MAX_WORKSHEETS; i++)
        buffer_release(&frame->sheets[i].deflated);
    buffer_release(&frame->bytes);
    free(frame);
}

const struct cache_type cached_frame = {frame_new, frame_free};
