/*
 * Rows and cells carry no r= attribute, and strings are inline. So a cell's XML depends on its
 * value alone, as in any other dialect. The table must come from sheet/uniform.h, so that a cell
 * can hold each value that a row has.
 */
#include <pthread.h>
#include <stdio.h>

#include "sheet/cell_value.h"
#include "sheet/sheet_dialects.h"
#include "sheet/xstring.h"
#include "value/padded.h"

/* The tags of CELL_TEXT for text that has white space at an end, which Excel would drop. */
#define SPACED_TEXT CELL_FORMATS

#define TEXT_OPENING "<c s=\"%d\" t=\"inlineStr\"><is><t%s>"
#define TEXT_CLOSING "</t></is></c>"
#define KEEP_SPACE " xml:space=\"preserve\""

/* What goes around a value. The arrays are copied whole. */
static struct tags {
    char opening[60];
    char closing[16];
    uint16_t opening_size;
    uint16_t size; /* of both */
} tags[CELL_FORMATS + 1];

static pthread_once_t tags_made = PTHREAD_ONCE_INIT;

static void make_tags(void)
{
    for (int format = 0; format <= SPACED_TEXT; format++) {
        struct tags *made = &tags[format];
        const size_t room = sizeof made->opening;
        bool text = format == CELL_TEXT || format == SPACED_TEXT;
        if (format == SPACED_TEXT)
            snprintf(made->opening, room, TEXT_OPENING, CELL_TEXT, KEEP_SPACE);
        else if (text)
            snprintf(made->opening, room, TEXT_OPENING, format, "");
        else if (format == CELL_BOOLEAN)
            snprintf(made->opening, room, "<c t=\"b\"><v>");
        else
            snprintf(made->opening, room, "<c s=\"%d\"><v>", format);
        snprintf(made->closing, sizeof made->closing, text ? TEXT_CLOSING : "</v></c>");
        made->opening_size = (uint16_t)strlen(made->opening);
        made->size = (uint16_t)(made->opening_size + strlen(made->closing));
    }
}

/* A batch on its way to XML. `cells` hold the text between the tags, or `sizes` its length. */
struct worksheet_batch {
    const struct style *style;
    const struct type *type;
    const void *values;
    size_t count;
    struct arena *arena;
    struct error *error;
    uint8_t *formats;
    struct span *cells; /* scratch if `sizes` is set */
    uint32_t *sizes;    /* NULL if text is wanted */
};

static enum status write_scalars(const struct worksheet_batch *job)
{
    return scalar_write(job->type, &job->style->options.scalar, job->values, job->count, job->arena,
                        job->cells, job->error);
}

/* Sets the cells or the sizes, whichever the job is for. */
static enum status spell(const struct worksheet_batch *job)
{
    if (!job->sizes)
        return write_scalars(job);
    return scalar_measure(job->type, &job->style->options.scalar, job->values, job->count,
                          job->arena, job->sizes, job->error);
}

static enum status plan_booleans(const struct worksheet_batch *job)
{
    static const uint8_t digits[2 + SLACK] = "01";
    const uint8_t *values = job->values;
    memset(job->formats, CELL_BOOLEAN, job->count);
    for (size_t i = 0; i < job->count; i++) {
        if (job->sizes)
            job->sizes[i] = 1;
        else
            job->cells[i] = (struct span){digits + (values[i] != 0), 1};
    }
    return OK;
}

static enum status plan_numbers(const struct worksheet_batch *job)
{
    bool needs_text = cell_format_needs_text(job->type);
    TRY(needs_text ? write_scalars(job) : spell(job));
    cell_formats_of_numbers(job->type, job->cells, job->count, job->formats);
    for (size_t i = 0; needs_text && job->sizes && i < job->count; i++)
        job->sizes[i] = (uint32_t)job->cells[i].size;
    return OK;
}

static enum status plan_moments(const struct worksheet_batch *job)
{
    struct type serial_type;
    int64_t *serials = ARENA_ARRAY(job->arena, int64_t, job->count);
    if (!serials)
        return arena_error(job->arena, job->error);
    cell_formats_of_moments(job->type, &job->style->options.scalar, job->values, job->count,
                            job->formats, serials, &serial_type);
    struct worksheet_batch numbers = *job;
    numbers.type = &serial_type;
    numbers.values = serials;
    return spell(&numbers);
}

static bool is_spaced(struct span text)
{
    return text.size && (text.data[0] <= ' ' || text.data[text.size - 1] <= ' ');
}

/* Escapes the awkward texts into `escaped`, and leaves their cells empty for the kernel. */
static enum status set_aside(const struct worksheet_batch *job, const uint32_t *awkward,
                             size_t count, struct span *escaped)
{
    struct buffer text = {0};
    enum status status = OK;
    for (size_t i = 0; status == OK && i < count; i++) {
        text.size = 0;
        xstring_append(job->cells[awkward[i]], job->type->kind == TYPE_BINARY, &text);
        job->cells[awkward[i]].size = 0;
        escaped[i] = job->sizes ? (struct span){text.data, text.size}
                                : arena_copy(job->arena, buffer_span(&text));
        status = buffer_check(&text, job->error);
        if (status == OK && !escaped[i].data)
            status = arena_error(job->arena, job->error);
    }
    buffer_release(&text);
    return status;
}

static enum status plan_texts(const struct worksheet_batch *job)
{
    TRY(write_scalars(job));
    for (size_t i = 0; i < job->count; i++)
        job->formats[i] = is_spaced(job->cells[i]) ? SPACED_TEXT : CELL_TEXT;

    uint32_t *awkward = ARENA_ARRAY(job->arena, uint32_t, job->count);
    if (!awkward)
        return arena_error(job->arena, job->error);
    size_t found = KERNEL(xstring_kernels)->find_awkward(job->cells, job->count, awkward);
    struct span *escaped = ARENA_ARRAY(job->arena, struct span, found);
    if (!escaped)
        return arena_error(job->arena, job->error);
    TRY(set_aside(job, awkward, found, escaped));

    const struct style *style = job->style;
    const struct escaping *escaping =
        job->type->kind == TYPE_BINARY ? &style->binary : &style->text;
    if (job->sizes)
        escape_measure(escaping, job->cells, job->count, job->sizes);
    else
        TRY(escape_cells(escaping, job->cells, job->count, job->arena, job->error));
    for (size_t i = 0; i < found; i++) {
        if (job->sizes)
            job->sizes[awkward[i]] = (uint32_t)escaped[i].size;
        else
            job->cells[awkward[i]] = escaped[i];
    }
    return OK;
}

static enum status plan(struct worksheet_batch *job)
{
    job->formats = ARENA_ARRAY(job->arena, uint8_t, job->count);
    if (!job->formats || !job->cells)
        return arena_error(job->arena, job->error);
    switch (cell_kind_of(job->type)) {
    case CELL_KIND_BOOLEAN:
        return plan_booleans(job);
    case CELL_KIND_NUMBER:
        return plan_numbers(job);
    case CELL_KIND_MOMENT:
        return plan_moments(job);
    default:
        return plan_texts(job);
    }
}

static enum status write_cells(const struct style *style, const struct type *type,
                               const void *values, size_t count, struct arena *arena,
                               struct span *cells, struct error *error)
{
    struct worksheet_batch job = {style, type, values, count, arena, error, .cells = cells};
    TRY(plan(&job));
    size_t total = SLACK;
    for (size_t i = 0; i < count; i++)
        total += tags[job.formats[i]].size + cells[i].size;
    uint8_t *out = arena_alloc(arena, total, 1);
    if (!out)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++) {
        const struct tags *around = &tags[job.formats[i]];
        struct span text = cells[i];
        cells[i] = (struct span){out, around->size + text.size};
        memcpy(out, around->opening, sizeof around->opening);
        memcpy(padded_copy(out + around->opening_size, text), around->closing,
               sizeof around->closing);
        out += cells[i].size;
    }
    return OK;
}

static enum status measure_cells(const struct style *style, const struct type *type,
                                 const void *values, size_t count, struct arena *arena,
                                 uint32_t *sizes, bool *done, struct error *error)
{
    struct worksheet_batch job = {style, type, values, count, arena, error, .sizes = sizes};
    job.cells = ARENA_ARRAY(arena, struct span, count);
    TRY(plan(&job));
    for (size_t i = 0; i < count; i++)
        sizes[i] += tags[job.formats[i]].size;
    *done = true;
    return OK;
}

static void init(struct style *style)
{
    pthread_once(&tags_made, make_tags);
    escaping_init(&style->text, &xstring_rules, false);
    escaping_init(&style->binary, &xstring_rules, true);
    buffer_append_text(&style->null, "<c/>");
}

static void write_glue(const struct style *style, const struct field *columns, size_t count,
                       size_t index, struct buffer *out)
{
    (void)style;
    (void)columns;
    if (index == 0)
        buffer_append_text(out, "<row>");
    if (index == count)
        buffer_append_text(out, "</row>\n");
}

static void write_header(const struct style *style, const struct field *columns, size_t count,
                         struct buffer *out)
{
    write_glue(style, columns, count, 0, out);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, TEXT_OPENING, CELL_HEADER, is_spaced(columns[i].name) ? KEEP_SPACE : "");
        xstring_append(columns[i].name, false, out);
        buffer_append_text(out, TEXT_CLOSING);
    }
    write_glue(style, columns, count, count, out);
}

const struct dialect dialect_worksheet = {
    .name = "worksheet",
    .init = init,
    .write = write_cells,
    .measure = measure_cells,
    .header = write_header,
    .glue = write_glue,
};
