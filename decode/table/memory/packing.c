#include "table/memory/packing.h"

#include "value/rank.h"

void packing_append(struct buffer *row, struct span bytes)
{
    uint8_t header[ROW_CODE_FRAME_BYTES];
    buffer_append(row, header,
                  (size_t)(packing_put_header(bytes.data ? bytes.size + 1 : 0, header) - header));
    buffer_append_span(row, bytes);
}

/* Values of up to 8 bytes. With `infinity`, the bits of that, they are floats to make canonical. */
static void pack_words(const struct vector *vector, size_t width, uint64_t infinity, uint8_t *out,
                       struct span *codes)
{
    const uint8_t *values = vector->values;
    uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    for (size_t i = 0, count = vector->entries; i < count; i++) {
        uint64_t word = load_u64(values + i * width, 0) & mask;
        uint64_t magnitude = word & mask >> 1;
        if (infinity && (magnitude == 0 || magnitude > infinity))
            word = magnitude ? mask >> 1 : 0;
        codes[i] = (struct span){out, 1 + packing_word_size(word)};
        out = packing_put_word(word, out);
    }
}

static struct span without_sign_padding(struct span decimal)
{
    while (decimal.size > 1 && decimal.data[0] == (decimal.data[1] > INT8_MAX ? UINT8_MAX : 0))
        decimal = (struct span){decimal.data + 1, decimal.size - 1};
    return decimal;
}

static enum status pack_leaves(const struct row_encoder *encoder, const struct vector *vector,
                               struct span *codes)
{
    const struct type *type = &vector->field->type;
    bool canonical = encoder->code == &packing_canonical;
    bool is_array = type->physical == PHYSICAL_BYTE_ARRAY;
    size_t width = type_width(type);
    size_t bytes = vector->entries * ((is_array ? 0 : width) + ROW_CODE_FRAME_BYTES);
    for (size_t i = 0; is_array && i < vector->entries; i++)
        bytes += type_bytes(type, vector->values, i).size;
    uint8_t *end = arena_alloc(encoder->arena, bytes + SLACK, 1);
    if (!end)
        return arena_error(encoder->arena, encoder->error);

    if (width >= 1 && width <= sizeof(uint64_t)) {
        bool is_float = canonical && type->kind == TYPE_FLOAT;
        pack_words(vector, width, is_float ? (uint64_t)rank_limits(type).high : 0, end, codes);
        return OK;
    }
    bool strip = canonical && is_array && type->kind == TYPE_DECIMAL;
    for (size_t i = 0, count = vector->entries; i < count; i++) {
        struct span value = type_bytes(type, vector->values, i);
        uint8_t *start = end;
        end = packing_put(strip ? without_sign_padding(value) : value, end);
        codes[i] = (struct span){start, (size_t)(end - start)};
    }
    return OK;
}

const struct row_code packing_exact = {0, pack_leaves, packing_put};
const struct row_code packing_canonical = {0, pack_leaves, packing_put};

/* Gives `out` its slots and entry count, and leaves in `*values` one for each entry. */
static enum status drop_nulls(const struct span **values, struct arena *arena, struct vector *out,
                              struct error *error)
{
    const struct span *all = *values;
    for (size_t row = 0; row < out->rows; row++)
        out->entries += all[row].data != NULL;
    if (out->entries == out->rows)
        return OK;

    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, out->rows);
    struct span *present = ARENA_ARRAY(arena, struct span, out->entries + 1);
    if (!slots || !present)
        return arena_error(arena, error);
    for (size_t row = 0, next = 0; row < out->rows; row++) {
        present[next] = all[row];
        slots[row] = (uint32_t)(all[row].data ? next : out->entries);
        next += all[row].data != NULL;
    }
    out->slots = slots;
    *values = present;
    return OK;
}

static enum status unpack_leaves(const struct span *values, struct arena *arena, struct vector *out,
                                 struct error *error)
{
    out->values = values;
    if (out->field->type.physical == PHYSICAL_BYTE_ARRAY)
        return OK;
    size_t width = type_width(&out->field->type);
    uint8_t *made = arena_alloc(arena, out->entries * width + SLACK, 1);
    if (!made)
        return arena_error(arena, error);
    for (size_t i = 0, count = out->entries; i < count; i++) {
        if (width >= 1 && width <= sizeof(uint64_t)) {
            uint64_t word = load_u64(values[i].data, 0) & UINT64_MAX >> (64 - 8 * values[i].size);
            memcpy(made + i * width, &word, sizeof word);
        } else {
            memcpy(made + i * width, values[i].data, width);
        }
    }
    out->values = made;
    return OK;
}

/* A struct has one row of children for each entry, and a list or map as many as it holds. */
static enum status count_child_rows(const struct span *values, struct arena *arena,
                                    struct vector *out, size_t *rows, struct error *error)
{
    *rows = out->entries;
    if (out->field->shape == SHAPE_STRUCT)
        return OK;
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, out->entries + 1);
    if (!offsets)
        return arena_error(arena, error);
    size_t taken = 0;
    offsets[0] = 0;
    for (size_t i = 0; i < out->entries; i++) {
        for (const uint8_t *at = values[i].data; at < values[i].data + values[i].size; taken++)
            packing_take(&at);
        *rows = taken / out->field->child_count;
        offsets[i + 1] = (uint32_t)*rows;
    }
    out->offsets = offsets;
    return OK;
}

static enum status unpack_children(const struct span *values, struct arena *arena,
                                   struct vector *out, struct error *error)
{
    const struct field *field = out->field;
    size_t count = field->child_count;
    size_t rows = 0;
    TRY(count_child_rows(values, arena, out, &rows, error));
    struct vector *children = ARENA_ARRAY(arena, struct vector, count);
    struct span *inner = ARENA_ARRAY(arena, struct span, count * rows);
    if (!children || !inner)
        return arena_error(arena, error);
    for (size_t entry = 0, row = 0; entry < out->entries; entry++) {
        const uint8_t *at = values[entry].data;
        for (; at < values[entry].data + values[entry].size; row++) {
            for (size_t i = 0; i < count; i++)
                inner[i * rows + row] = packing_take(&at);
        }
    }
    for (size_t i = 0; i < count; i++)
        TRY(packing_unpack(&field->children[i], inner + i * rows, rows, arena, &children[i],
                           error));
    out->children = children;
    return OK;
}

enum status packing_unpack(const struct field *field, const struct span *values, size_t rows,
                           struct arena *arena, struct vector *out, struct error *error)
{
    *out = (struct vector){.field = field, .rows = rows};
    TRY(drop_nulls(&values, arena, out, error));
    return field->shape == SHAPE_LEAF ? unpack_leaves(values, arena, out, error)
                                      : unpack_children(values, arena, out, error);
}
