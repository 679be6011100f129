/*
 * The text of a batch of documents, written with holes where their scalars go.
 *
 * A document mixes types, but scalars are only fast in batches of one type. So a writer puts each
 * scalar in the lane for its type; the draft renders whole lanes and then fills the holes.
 */
#pragma once

#include "base/buffer.h"
#include "base/byte_mask.h"
#include "value/padded.h"
#include "value/scalar.h"

/* Has the contract of scalar_write(). */
typedef enum status draft_render_fn(const struct type *type, const struct scalar_options *options,
                                    const void *values, size_t count, struct arena *arena,
                                    struct span *cells, struct error *error);

/* Set `type` and zero the rest. It must outlive the draft_write() that uses it. */
struct draft_lane {
    struct type type;
    struct buffer values;
    const struct span *cells; /* once rendered: those that are not yet placed */
    struct draft_lane *next;
    bool listed;
};

struct draft_hole {
    size_t at;               /* in the draft's text */
    struct draft_lane *lane; /* NULL where a document ends */
};

/* Set `render` and `options`, and zero the rest. */
struct draft {
    draft_render_fn *render;
    const struct scalar_options *options;
    struct buffer text;
    struct buffer holes;
    struct draft_lane *lanes;
    size_t borrowed; /* bytes of the strings in lanes */
    size_t room;     /* how large the draft may grow */
};

/* Writes document `index` to the draft. */
typedef enum status draft_document_fn(void *context, size_t index, struct error *error);

/* Sets cells[i], in `arena`, for each of `count` documents. Leaves nothing to release. */
MUST_CHECK enum status draft_write(struct draft *draft, draft_document_fn *write, void *context,
                                   size_t count, struct arena *arena, struct span *cells,
                                   struct error *error);

/* Adds `size` unset bytes and returns them, or NULL. Inlined, as documents are all small writes. */
static ALWAYS_INLINE uint8_t *draft_extend(struct buffer *buffer, size_t size)
{
    if (UNLIKELY(size >= buffer->capacity - buffer->size) && !buffer_reserve(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static ALWAYS_INLINE void draft_push(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *out = draft_extend(buffer, size);
    if (LIKELY(out))
        memcpy(out, data, size);
}

static ALWAYS_INLINE void draft_text(struct draft *draft, const char *text)
{
    draft_push(&draft->text, text, strlen(text));
}

/* `text` must have SLACK behind it. */
static ALWAYS_INLINE void draft_cell(struct draft *draft, struct span text)
{
    uint8_t *out = draft_extend(&draft->text, text.size);
    if (LIKELY(out))
        padded_copy(out, text);
}

static ALWAYS_INLINE void draft_hole(struct draft *draft, struct draft_lane *lane)
{
    struct draft_hole *hole = (void *)draft_extend(&draft->holes, sizeof *hole);
    if (LIKELY(hole))
        *hole = (struct draft_hole){draft->text.size, lane};
}

/* `value` is one element of an array of the lane's type, and `size` is its width. */
static ALWAYS_INLINE void draft_scalar(struct draft *draft, struct draft_lane *lane,
                                       const void *value, size_t size)
{
    if (UNLIKELY(!lane->listed)) {
        lane->listed = true;
        lane->next = draft->lanes;
        draft->lanes = lane;
    }
    draft_push(&lane->values, value, size);
    draft_hole(draft, lane);
}

/* For a BYTE_ARRAY lane. `bytes` must have SLACK behind them and outlive draft_write(). */
static inline void draft_bytes(struct draft *draft, struct draft_lane *lane, struct span bytes)
{
    draft->borrowed += bytes.size;
    draft_scalar(draft, lane, &bytes, sizeof bytes);
}

/* The same for a lane of JSON strings. Most keys are short and plain, and need no hole. */
static ALWAYS_INLINE void draft_string(struct draft *draft, struct draft_lane *lane,
                                       struct span text)
{
    if (text.size < MASK_BYTES) {
        byte_vector bytes = bytes_load(text.data);
        uint64_t suspects = mask_below(bytes, bytes_splat(' ')) |
                            mask_equal(bytes, bytes_splat('"')) |
                            mask_equal(bytes, bytes_splat('\\'));
        uint8_t *out =
            suspects & mask_first(text.size) ? NULL : draft_extend(&draft->text, text.size + 2);
        if (LIKELY(out)) {
            memcpy(out + 1, &bytes, sizeof bytes);
            out[0] = out[text.size + 1] = '"';
            return;
        }
    }
    draft_bytes(draft, lane, text);
}

static inline size_t draft_size(const struct draft *draft)
{
    return draft->text.size + draft->holes.size + draft->borrowed;
}

/* ERR_LIMIT if the draft has outgrown the arena. Call it in each loop that the input drives. */
MUST_CHECK static inline enum status draft_check(const struct draft *draft, struct error *error)
{
    if (UNLIKELY(draft_size(draft) > draft->room))
        return FAIL(error, ERR_LIMIT, "a value's text needs more than %zu MiB", draft->room / MIB);
    return OK;
}
