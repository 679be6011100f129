#include "table/assemble.h"

#include <assert.h>

#include "parquet/levels.h"
#include "table/supplier.h"
#include "value/vector_kernel.h"

/* What a field's rows are, and how many its parent has found. */
struct scope {
    struct level_scope levels;
    size_t rows;
    const struct vector *supplied; /* the parent's children, if it came from a supplier */
};

static enum status build(const struct assembly *assembly, const struct field *field,
                         struct scope scope, struct vector *out, struct error *error);

static enum status fail_shape(const struct field *field, struct error *error)
{
    return FAIL(error, ERR_CORRUPT, "the levels of field %.*s contradict those around it",
                SPAN_PRINT(field->name));
}

static uint32_t *new_slots(struct arena *arena, size_t levels)
{
    return ARENA_ARRAY(arena, uint32_t, levels + 1 + SLACK / sizeof(uint32_t));
}

static enum status build_children(const struct assembly *assembly, struct scope scope,
                                  struct vector *out, struct error *error)
{
    const struct field *field = out->field;
    struct vector *children = ARENA_ARRAY(assembly->arena, struct vector, field->child_count);
    if (!children)
        return arena_error(assembly->arena, error);
    for (size_t i = 0; i < field->child_count; i++)
        TRY(build(assembly, &field->children[i], scope, &children[i], error));
    out->children = children;
    return OK;
}

static enum status build_leaf(const struct assembly *assembly, struct scope scope,
                              struct vector *out, struct error *error)
{
    const struct field *field = out->field;
    const struct column_batch *batch;
    TRY(column_set_read(assembly->columns, field->stored.leaf, assembly->arena, &batch, error));
    out->entries = batch->entry_count;
    out->values = batch->entries;
    out->dictionary = batch->dictionary;
    out->slots = batch->indices;
    if (!batch->definition || scope.levels.definition == field->stored.defined)
        return batch->value_count == scope.rows ? OK : fail_shape(field, error);

    /* The levels without a value may all be those of lists that are null or empty. */
    if (batch->value_count == scope.rows &&
        levels_count_from(batch->definition, batch->level_count, scope.levels.definition) ==
            scope.rows)
        return OK;

    uint32_t *slots = new_slots(assembly->arena, batch->level_count);
    uint32_t *in_order = batch->indices ? NULL : new_slots(assembly->arena, batch->value_count);
    if (!slots || (!batch->indices && !in_order))
        return arena_error(assembly->arena, error);
    if (in_order)
        KERNEL(vector_kernels)->count_up(0, batch->value_count + 1, in_order);
    size_t rows = KERNEL(levels_kernels)
                      ->spread(batch->definition, batch->level_count, scope.levels.definition,
                               field->stored.defined, in_order ? in_order : batch->indices,
                               (uint32_t)batch->entry_count, slots);
    if (rows > batch->value_count)
        out->slots = slots;
    return rows == scope.rows ? OK : fail_shape(field, error);
}

static const uint8_t *or_all(const uint8_t *levels, size_t count, uint8_t level,
                             struct arena *arena)
{
    uint8_t *same = levels ? NULL : arena_alloc(arena, count, 1);
    return same ? memset(same, level, count) : levels;
}

static enum status build_group(const struct assembly *assembly, struct scope scope,
                               struct vector *out, struct error *error)
{
    const struct field *field = out->field;
    struct arena *arena = assembly->arena;
    bool repeats = field->shape == SHAPE_LIST || field->shape == SHAPE_MAP;
    struct scope inner = {{scope.levels.repetition, field->stored.defined}, .rows = scope.rows};
    out->entries = scope.rows;
    if (!repeats && field->stored.defined <= scope.levels.definition)
        return build_children(assembly, scope, out, error);

    const struct column_batch *batch;
    TRY(column_set_read(assembly->columns, field_shape_leaf(field), arena, &batch, error));
    if (!repeats && !batch->definition)
        return build_children(assembly, inner, out, error);

    size_t count = batch->level_count;
    struct levels levels = {count, or_all(batch->definition, count, UINT8_MAX, arena),
                            or_all(batch->repetition, count, 0, arena)};
    uint32_t *slots = new_slots(arena, count);
    uint32_t *offsets = new_slots(arena, count);
    if (!levels.definition || !levels.repetition || !slots || !offsets)
        return arena_error(arena, error);
    struct level_shape shape =
        KERNEL(levels_kernels)->group(levels, scope.levels, field->stored, slots, offsets);
    if (shape.rows != scope.rows || (repeats && shape.broken))
        return fail_shape(field, error);

    out->slots = shape.entries < shape.rows ? slots : NULL;
    out->entries = inner.rows = shape.entries;
    if (repeats) {
        out->offsets = offsets;
        inner = (struct scope){{field->stored.repeated, field->stored.has_element},
                               .rows = shape.elements};
    }
    return build_children(assembly, inner, out, error);
}

static enum status build_constant(const struct assembly *assembly, struct vector *out,
                                  struct error *error)
{
    const struct field *field = out->field;
    TRY(vector_of_nulls(field, MAX(out->rows, 1), assembly->arena, out, error));
    if (!field->constant)
        return OK;
    /* Slot 0 meant null; with one entry it means the constant. */
    out->entries = 1;
    out->values = field->constant;
    if (field->shape == SHAPE_STRUCT || field->shape == SHAPE_VARIANT)
        return build_children(assembly, (struct scope){.rows = 1}, out, error);
    return OK;
}

static enum status build_row_numbers(const struct assembly *assembly, struct vector *out,
                                     struct error *error)
{
    uint64_t *numbers = ARENA_ARRAY(assembly->arena, uint64_t, out->rows);
    if (!numbers)
        return arena_error(assembly->arena, error);
    for (size_t row = 0; row < out->rows; row++)
        numbers[row] = assembly->first_row + row + 1;
    out->entries = out->rows;
    out->values = numbers;
    return OK;
}

static enum status find_supplied(const struct assembly *assembly, const struct field *field,
                                 struct scope scope, struct vector *out, struct error *error)
{
    struct supplier *supplier = assembly->supplier;
    if (field->origin == ORIGIN_SUPPLIED)
        return supplier->ops->read(supplier, field->stored.leaf, assembly->arena, out, error);
    if (field->origin == ORIGIN_SUPPLIED_CHILD) {
        assert(scope.supplied);
        *out = scope.supplied[field->stored.leaf];
        return OK;
    }
    struct vector parent;
    TRY(find_supplied(assembly, field->input, scope, &parent, error));
    return vector_member(&parent, field->stored.leaf, assembly->arena, out, error);
}

/* The field may have been left with only some of the supplied children, or with others. */
static enum status build_supplied(const struct assembly *assembly, struct scope scope,
                                  struct vector *out, struct error *error)
{
    const struct field *field = out->field;
    TRY(find_supplied(assembly, field, scope, out, error));
    out->field = field;
    if (field->shape == SHAPE_LEAF)
        return OK;
    bool repeats = field->shape == SHAPE_LIST || field->shape == SHAPE_MAP;
    scope = (struct scope){.rows = repeats ? out->children[0].rows : out->entries,
                           .supplied = out->children};
    return build_children(assembly, scope, out, error);
}

static enum status build(const struct assembly *assembly, const struct field *field,
                         struct scope scope, struct vector *out, struct error *error)
{
    struct vector input;
    *out = (struct vector){.field = field, .rows = scope.rows};
    switch (field->origin) {
    case ORIGIN_CONSTANT:
        TRY(build_constant(assembly, out, error));
        out->rows = scope.rows;
        return OK;
    case ORIGIN_ROW_NUMBER:
        return build_row_numbers(assembly, out, error);
    case ORIGIN_DERIVED:
        TRY(build(assembly, field->input, scope, &input, error));
        return field->derivation->apply(field, &input, assembly->arena, out, error);
    case ORIGIN_SUPPLIED:
    case ORIGIN_SUPPLIED_CHILD:
    case ORIGIN_SUPPLIED_MEMBER:
        return build_supplied(assembly, scope, out, error);
    case ORIGIN_FILE:
        break;
    }
    return field->shape == SHAPE_LEAF ? build_leaf(assembly, scope, out, error)
                                      : build_group(assembly, scope, out, error);
}

enum status assemble(const struct assembly *assembly, const struct field *field, struct vector *out,
                     struct error *error)
{
    return build(assembly, field, (struct scope){.rows = assembly->rows}, out, error);
}
