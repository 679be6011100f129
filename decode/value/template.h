/*
 * The text of a batch of documents, written with holes where their scalars go.
 *
 * A document mixes types, but scalars are only fast in batches of one type. So a writer puts each
 * scalar in the lane for its type; the template renders whole lanes and then fills the holes.
 */
#pragma once

#include "base/buffer.h"
#include "base/byte_mask.h"
#include "value/padded.h"
#include "value/scalar.h"

/* Has the contract of scalar_write(). */
typedef enum status template_render_fn(const struct type *type,
                                       const struct scalar_options *options, const void *values,
                                       size_t count, struct arena *arena, struct span *cells,
                                       struct error *error);

/* Set `type` and zero the rest. It must outlive the template_write() that uses it. */
struct template_lane {
    struct type type;
    struct buffer values;
    const struct span *cells; /* once rendered: those that are not yet placed */
    struct template_lane *next;
    bool listed;
};

struct template_hole {
    size_t at;                  /* in the template's text */
    struct template_lane *lane; /* NULL where a document ends */
};

/* Set `render` and `options`, and zero the rest. */
struct template
{
    template_render_fn *render;
    const struct scalar_options *options;
    struct buffer text;
    struct buffer holes;
    struct template_lane *lanes;
    size_t borrowed; /* bytes of the strings in lanes */
    size_t room;     /* how large the template may grow */
};

/* Writes document `index` to the template. */
typedef enum status template_document_fn(void *context, size_t index, struct error *error);

/* Sets cells[i], in `arena`, for each of `count` documents. Leaves nothing to release. */
MUST_CHECK enum status template_write(struct template *template, template_document_fn *write,
                                      void *context, size_t count, struct arena *arena,
                                      struct span *cells, struct error *error);

/* Adds `size` unset bytes and returns them, or NULL. Inlined, as documents are all small writes. */
static ALWAYS_INLINE uint8_t *template_extend(struct buffer *buffer, size_t size)
{
    if (UNLIKELY(size >= buffer->capacity - buffer->size) && !buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static ALWAYS_INLINE void template_push(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *out = template_extend(buffer, size);
    if (LIKELY(out))
        memcpy(out, data, size);
}

static ALWAYS_INLINE void template_text(struct template *template, const char *text)
{
    template_push(&template->text, text, strlen(text));
}

/* `text` must have SLACK behind it. */
static ALWAYS_INLINE void template_cell(struct template *template, struct span text)
{
    uint8_t *out = template_extend(&template->text, text.size);
    if (LIKELY(out))
        padded_copy(out, text);
}

static ALWAYS_INLINE void template_hole(struct template *template, struct template_lane *lane)
{
    struct template_hole *hole = (void *)template_extend(&template->holes, sizeof *hole);
    if (LIKELY(hole))
        *hole = (struct template_hole){template->text.size, lane};
}

/* `value` is one element of an array of the lane's type, and `size` is its width. */
static ALWAYS_INLINE void template_scalar(struct template *template, struct template_lane *lane,
                                          const void *value, size_t size)
{
    if (UNLIKELY(!lane->listed)) {
        lane->listed = true;
        lane->next = template->lanes;
        template->lanes = lane;
    }
    template_push(&lane->values, value, size);
    template_hole(template, lane);
}

static inline void template_int64(struct template *template, struct template_lane *lane,
                                  int64_t value)
{
    template_scalar(template, lane, &value, sizeof value);
}

/* For a BYTE_ARRAY lane. `bytes` must have SLACK behind them and outlive template_write(). */
static inline void template_bytes(struct template *template, struct template_lane *lane,
                                  struct span bytes)
{
    template->borrowed += bytes.size;
    template_scalar(template, lane, &bytes, sizeof bytes);
}

/* The same for a lane of JSON strings. Most keys are short and plain, and need no hole. */
static ALWAYS_INLINE void template_string(struct template *template, struct template_lane *lane,
                                          struct span text)
{
    if (text.size < MASK_BYTES) {
        byte_vector bytes = bytes_load(text.data);
        uint64_t suspects = mask_below(bytes, bytes_splat(' ')) |
                            mask_equal(bytes, bytes_splat('"')) |
                            mask_equal(bytes, bytes_splat('\\'));
        uint8_t *out = suspects & mask_first(text.size)
                           ? NULL
                           : template_extend(&template->text, text.size + 2);
        if (LIKELY(out)) {
            memcpy(out + 1, &bytes, sizeof bytes);
            out[0] = out[text.size + 1] = '"';
            return;
        }
    }
    template_bytes(template, lane, text);
}

static inline size_t template_size(const struct template *template)
{
    return template->text.size + template->holes.size + template->borrowed;
}

/* ERR_LIMIT if the template has outgrown the arena. Call it in each loop that the input drives. */
MUST_CHECK static inline enum status template_check(const struct template *template,
                                                    struct error *error)
{
    if (UNLIKELY(template_size(template) > template->room))
        return FAIL(error, ERR_LIMIT, "a value's text needs more than %zu MiB",
                    template->room / MIB);
    return OK;
}
