#include "value/template.h"

#include "base/bounds.h"

/* Holes are filled when the template is this large, while it is still in the CPU's cache. */
#define FILL_BYTES (64 * KIB)

/* Adds the length of the lane's text to `*total`. */
static enum status render_lane(const struct template *template, struct template_lane *lane,
                               struct arena *scratch, size_t *total, struct error *error)
{
    TRY(buffer_check(&lane->values, error));
    size_t count = lane->values.size / type_width(&lane->type);
    if (!count)
        return OK;
    struct span *cells = ARENA_ARRAY(scratch, struct span, count);
    if (!cells)
        return arena_error(scratch, error);
    TRY(template->render(&lane->type, template->options, lane->values.data, count, scratch, cells,
                         error));
    for (size_t i = 0; i < count; i++)
        *total += cells[i].size;
    lane->cells = cells;
    lane->values.size = 0;
    return OK;
}

static void weave(const struct template *template, uint8_t *out, struct span *cells)
{
    const struct template_hole *holes = (const struct template_hole *)template->holes.data;
    size_t count = template->holes.size / sizeof *holes;
    const uint8_t *text = template->text.data;
    const uint8_t *start = out;
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        out = padded_copy(out, (struct span){text + done, holes[i].at - done});
        done = holes[i].at;
        if (holes[i].lane) {
            out = padded_copy(out, *holes[i].lane->cells++);
        } else {
            *cells++ = (struct span){start, (size_t)(out - start)};
            start = out;
        }
    }
}

/* Sets a cell for each document in the template, and empties it. */
static enum status fill(struct template *template, struct arena *scratch, struct arena *arena,
                        struct span *cells, struct error *error)
{
    if (!buffer_reserve(&template->text, 0) || template->holes.failed)
        return error_memory(error);
    size_t total = template->text.size;
    for (struct template_lane *lane = template->lanes; lane; lane = lane->next)
        TRY(render_lane(template, lane, scratch, &total, error));
    uint8_t *out = arena_alloc(arena, total + SLACK, 1);
    if (!out)
        return arena_error(arena, error);
    weave(template, out, cells);
    template->text.size = template->holes.size = template->borrowed = 0;
    arena_reset(scratch);
    return OK;
}

static enum status write_all(struct template *template, template_document_fn *write, void *context,
                             size_t count, struct arena *scratch, struct arena *arena,
                             struct span *cells, struct error *error)
{
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        TRY(write(context, i, error));
        TRY(template_check(template, error));
        template_hole(template, NULL);
        if (template_size(template) >= FILL_BYTES || i + 1 == count) {
            TRY(fill(template, scratch, arena, cells + filled, error));
            filled = i + 1;
        }
    }
    return OK;
}

enum status template_write(struct template *template, template_document_fn *write, void *context,
                           size_t count, struct arena *arena, struct span *cells,
                           struct error *error)
{
    template->room = arena->limit ? arena->limit : MAX_ROW_BYTES;
    struct arena scratch = {.limit = template->room, .is_batch = arena->is_batch};
    enum status status = write_all(template, write, context, count, &scratch, arena, cells, error);
    arena_release(&scratch);
    for (struct template_lane *lane = template->lanes; lane; lane = lane->next)
        buffer_release(&lane->values);
    buffer_release(&template->text);
    buffer_release(&template->holes);
    return status;
}
