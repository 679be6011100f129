#include "table/memory/row_code.h"

#include <assert.h>

#include "table/memory/conform.h"

static struct span code_at(const struct coded_column *column, size_t row)
{
    return column->codes[column->slots ? column->slots[row] : row];
}

enum status row_concatenate(const struct row_encoder *encoder, const struct coded_column *columns,
                            size_t column_count, size_t row_count, struct span **rows)
{
    if (column_count == 1 && !columns->slots && row_count) {
        /* They lie one after another as they are. */
        struct span *codes = columns->codes;
        codes[row_count] = (struct span){codes[row_count - 1].data + codes[row_count - 1].size, 0};
        *rows = codes;
        return OK;
    }
    size_t bytes = 0;
    for (size_t i = 0; i < column_count; i++) {
        for (size_t row = 0; row < row_count; row++)
            bytes += code_at(&columns[i], row).size;
    }
    uint8_t *end = arena_alloc(encoder->arena, bytes + SLACK, 1);
    struct span *made = ARENA_ARRAY(encoder->arena, struct span, row_count + 1);
    if (!end || !made)
        return arena_error(encoder->arena, encoder->error);
    for (size_t row = 0; row < row_count; row++) {
        const uint8_t *start = end;
        for (size_t i = 0; i < column_count; i++)
            end = row_copy(end, code_at(&columns[i], row));
        made[row] = (struct span){start, (size_t)(end - start)};
    }
    made[row_count] = (struct span){end, 0};
    *rows = made;
    return OK;
}

enum status row_encode(const struct row_encoder *encoder, const struct vector *vectors,
                       const struct field *wanted, size_t row_count, struct span **rows)
{
    struct coded_column *columns =
        ARENA_ARRAY(encoder->arena, struct coded_column, wanted->child_count);
    if (!columns)
        return arena_error(encoder->arena, encoder->error);
    for (size_t i = 0; i < wanted->child_count; i++)
        TRY(row_encode_column(encoder, vectors[i], &wanted->children[i], &columns[i]));
    return row_concatenate(encoder, columns, wanted->child_count, row_count, rows);
}

/* Within a list or map, a file's struct may have fewer members than the schema's, or others. */
static enum status arrange_members(const struct row_encoder *encoder, const struct vector *vector,
                                   const struct field *wanted, const struct vector **arranged)
{
    const struct field *own = vector->field;
    struct vector *members = ARENA_ARRAY(encoder->arena, struct vector, wanted->child_count);
    if (!members)
        return arena_error(encoder->arena, encoder->error);
    for (size_t i = 0; i < wanted->child_count; i++) {
        const struct field *member = field_counterpart(own, wanted, i);
        if (member)
            members[i] = vector->children[member - own->children];
        else
            TRY(vector_of_nulls(&wanted->children[i], vector->entries, encoder->arena, &members[i],
                                encoder->error));
    }
    *arranged = members;
    return OK;
}

static enum status encode_nested(const struct row_encoder *encoder, const struct vector *vector,
                                 const struct field *wanted, struct span *codes)
{
    if (vector->field->shape != wanted->shape)
        return FAIL(encoder->error, ERR_UNSUPPORTED, "column %.*s has another shape in this file",
                    SPAN_PRINT(wanted->name));
    bool is_struct = wanted->shape == SHAPE_STRUCT;
    const struct vector *children = vector->children;
    if (is_struct)
        TRY(arrange_members(encoder, vector, wanted, &children));
    size_t row_count = is_struct ? vector->entries : children[0].rows;
    struct span *rows = NULL;
    TRY(row_encode(encoder, children, wanted, row_count, &rows));
    assert(rows);

    size_t bytes = (size_t)(rows[row_count].data - rows[0].data);
    uint8_t *end =
        arena_alloc(encoder->arena, bytes + vector->entries * ROW_CODE_FRAME_BYTES + SLACK, 1);
    if (!end)
        return arena_error(encoder->arena, encoder->error);
    for (size_t i = 0; i < vector->entries; i++) {
        const uint8_t *first = rows[is_struct ? i : vector->offsets[i]].data;
        const uint8_t *last = rows[is_struct ? i + 1 : vector->offsets[i + 1]].data;
        const uint8_t *start = end;
        end = encoder->code->frame((struct span){first, (size_t)(last - first)}, end);
        codes[i] = (struct span){start, (size_t)(end - start)};
    }
    return OK;
}

enum status row_encode_column(const struct row_encoder *encoder, struct vector vector,
                              const struct field *wanted, struct coded_column *out)
{
    struct arena *arena = encoder->arena;
    TRY(vector_trim(&vector, arena, encoder->error));
    if (wanted->shape == SHAPE_LEAF)
        TRY(conform_leaf(&vector, wanted, encoder->options, arena, encoder->error));

    struct span *codes = ARENA_ARRAY(arena, struct span, vector.entries + 1);
    struct span null = arena_copy(arena, (struct span){&encoder->code->null, 1});
    if (!codes || !null.data)
        return arena_error(arena, encoder->error);
    codes[vector.entries] = null;
    *out = (struct coded_column){codes, vector.entries, vector.slots};
    if (!vector.entries)
        return OK;
    return wanted->shape == SHAPE_LEAF ? encoder->code->leaves(encoder, &vector, codes)
                                       : encode_nested(encoder, &vector, wanted, codes);
}
