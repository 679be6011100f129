#include "value/vector.h"

#include "value/vector_kernel.h"

enum status vector_of_nulls(const struct field *field, size_t rows, struct arena *arena,
                            struct vector *out, struct error *error)
{
    /* With no entries, slot 0 means null; the same zeros serve as offsets and values. */
    const uint32_t *zeros = ARENA_ZEROED(arena, uint32_t, rows + 1);
    struct vector *children = ARENA_ARRAY(arena, struct vector, field->child_count);
    if (!zeros || !children)
        return arena_error(arena, error);
    for (size_t i = 0; i < field->child_count; i++)
        TRY(vector_of_nulls(&field->children[i], 0, arena, &children[i], error));
    *out = (struct vector){.field = field,
                           .rows = rows,
                           .slots = zeros,
                           .values = zeros,
                           .offsets = zeros,
                           .children = children};
    return OK;
}

enum status vector_take(const struct vector *input, const uint32_t *picks, size_t count,
                        struct arena *arena, struct vector *out, struct error *error)
{
    struct vector taken = *input;
    taken.rows = count;
    taken.slots = picks;
    if (input->slots) {
        uint32_t *slots = ARENA_ARRAY(arena, uint32_t, count);
        if (!slots)
            return arena_error(arena, error);
        for (size_t i = 0; i < count; i++)
            slots[i] = picks[i] < input->rows ? input->slots[picks[i]] : (uint32_t)input->entries;
        taken.slots = slots;
    }
    *out = taken;
    return OK;
}

enum status vector_member(const struct vector *parent, size_t index, struct arena *arena,
                          struct vector *out, struct error *error)
{
    if (parent->slots)
        return vector_take(&parent->children[index], parent->slots, parent->rows, arena, out,
                           error);
    *out = parent->children[index];
    return OK;
}

size_t vector_null_count(const struct vector *vector)
{
    if (!vector->slots)
        return 0;
    return KERNEL(vector_kernels)
        ->count_equal(vector->slots, vector->rows, (uint32_t)vector->entries);
}

/* Gives `out` its slots and entry count, and lists the entries of `input` that they stand for. */
static enum status renumber(const struct vector *input, struct arena *arena, struct vector *out,
                            const uint32_t **used, struct error *error)
{
    out->entries = input->rows - vector_null_count(input);
    if (out->entries == input->rows) {
        out->slots = NULL;
        *used = input->slots;
        return OK;
    }
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, input->rows);
    uint32_t *picks = ARENA_ARRAY(arena, uint32_t, out->entries + 1);
    if (!slots || !picks)
        return arena_error(arena, error);
    uint32_t next = 0;
    for (size_t row = 0; row < input->rows; row++) {
        bool present = input->slots[row] != input->entries;
        picks[next] = input->slots[row];
        slots[row] = present ? next : (uint32_t)out->entries;
        next += present;
    }
    out->slots = slots;
    *used = picks;
    return OK;
}

/* Turns `*picks` from entries of a list into the rows of its children, and sets the offsets. */
static enum status pick_elements(const struct vector *input, struct arena *arena,
                                 struct vector *out, const uint32_t **picks, size_t *count,
                                 struct error *error)
{
    const uint32_t *lists = *picks;
    size_t total = 0;
    for (size_t i = 0; i < out->entries; i++)
        total += input->offsets[lists[i] + 1] - input->offsets[lists[i]];
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, out->entries + 1);
    uint32_t *elements = ARENA_ARRAY(arena, uint32_t, total);
    if (!offsets || !elements)
        return arena_error(arena, error);

    uint32_t next = 0;
    for (size_t i = 0; i < out->entries; i++) {
        offsets[i] = next;
        for (uint32_t row = input->offsets[lists[i]]; row < input->offsets[lists[i] + 1]; row++)
            elements[next++] = row;
    }
    offsets[out->entries] = next;
    out->offsets = offsets;
    *picks = elements;
    *count = total;
    return OK;
}

static enum status compact_children(const struct vector *input, const uint32_t *picks,
                                    struct arena *arena, struct vector *out, struct error *error)
{
    const struct field *field = input->field;
    size_t count = out->entries;
    if (picks && (field->shape == SHAPE_LIST || field->shape == SHAPE_MAP))
        TRY(pick_elements(input, arena, out, &picks, &count, error));

    struct vector *children = ARENA_ARRAY(arena, struct vector, field->child_count);
    if (!children)
        return arena_error(arena, error);
    for (size_t i = 0; i < field->child_count; i++) {
        struct vector child = input->children[i];
        if (picks)
            TRY(vector_take(&child, picks, count, arena, &child, error));
        TRY(vector_compact(&child, arena, &children[i], error));
    }
    out->children = children;
    return OK;
}

enum status vector_compact(const struct vector *input, struct arena *arena, struct vector *out,
                           struct error *error)
{
    struct vector compact = *input;
    compact.dictionary = (struct digest){0};
    const uint32_t *picks = NULL;
    if (input->slots)
        TRY(renumber(input, arena, &compact, &picks, error));

    if (input->field->shape != SHAPE_LEAF) {
        TRY(compact_children(input, picks, arena, &compact, error));
    } else if (picks) {
        size_t width = type_width(&input->field->type);
        void *values = arena_alloc(arena, compact.entries * width + SLACK, 1);
        if (!values)
            return arena_error(arena, error);
        KERNEL(vector_kernels)->gather(input->values, width, picks, compact.entries, values);
        compact.values = values;
    }
    *out = compact;
    return OK;
}

enum status vector_trim(struct vector *vector, struct arena *arena, struct error *error)
{
    return vector->entries > vector->rows ? vector_compact(vector, arena, vector, error) : OK;
}
