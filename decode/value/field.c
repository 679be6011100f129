#include "value/field.h"

#include "value/vector.h"

const struct field *field_child(const struct field *parent, struct span name)
{
    for (size_t i = 0; i < parent->child_count; i++) {
        if (span_equal(parent->children[i].name, name))
            return &parent->children[i];
    }
    return NULL;
}

const struct field *field_counterpart(const struct field *parent, const struct field *schema,
                                      size_t index)
{
    struct span name = schema->children[index].name;
    if (index < parent->child_count && span_equal(parent->children[index].name, name))
        return &parent->children[index];
    return field_child(parent, name);
}

struct field field_null_like(const struct field *field)
{
    struct field null = *field;
    null.nullable = true;
    null.origin = ORIGIN_CONSTANT;
    null.constant = NULL;
    return null;
}

enum status field_derive(struct field *field, const struct derivation *derivation, struct type type,
                         struct arena *arena, struct error *error)
{
    struct field *input = ARENA_ARRAY(arena, struct field, 1);
    if (!input)
        return arena_error(arena, error);
    *input = *field;
    field->type = type;
    field->origin = ORIGIN_DERIVED;
    field->derivation = derivation;
    field->input = input;
    return OK;
}

static enum status take_member(const struct field *field, const struct vector *input,
                               struct arena *arena, struct vector *out, struct error *error)
{
    TRY(vector_member(input, load_u64(field->argument.data, 0), arena, out, error));
    out->field = field;
    return OK;
}

static const struct derivation struct_member = {"member", take_member};

/* A column's levels also tell where the structs around it are null. */
static bool knows_outer_nulls(const struct field *field)
{
    while (field->origin == ORIGIN_DERIVED)
        field = field->input;
    return field->origin == ORIGIN_FILE || field->origin == ORIGIN_SUPPLIED ||
           (field->origin == ORIGIN_CONSTANT && !field->constant);
}

static enum status read_through_parent(const struct field *parent, size_t index,
                                       struct arena *arena, struct field *member,
                                       struct error *error)
{
    struct field *whole = ARENA_ARRAY(arena, struct field, 1);
    if (!whole)
        return arena_error(arena, error);
    *whole = *parent;
    member->input = whole;
    /* Unlike a derived field, this one can still be given other children. */
    if (parent->origin != ORIGIN_DERIVED && member->origin == ORIGIN_SUPPLIED_CHILD) {
        whole->child_count = 0;
        member->origin = ORIGIN_SUPPLIED_MEMBER;
        return OK;
    }
    if (parent->origin != ORIGIN_DERIVED) {
        whole->children += index;
        whole->child_count = 1;
        index = 0;
    }
    member->origin = ORIGIN_DERIVED;
    member->derivation = &struct_member;
    member->argument = arena_copy(arena, (struct span){(const uint8_t *)&index, sizeof index});
    return member->argument.data ? OK : arena_error(arena, error);
}

enum status field_member(const struct field *parent, size_t index, struct arena *arena,
                         struct field *member, struct error *error)
{
    struct field made = parent->children[index];
    made.nullable |= parent->nullable;
    if (!made.extension)
        made.extension = parent->extension;

    if (parent->origin == ORIGIN_CONSTANT) {
        if (!parent->constant) {
            made.origin = ORIGIN_CONSTANT;
            made.constant = NULL;
        }
    } else if (parent->origin == ORIGIN_DERIVED || !knows_outer_nulls(&made)) {
        TRY(read_through_parent(parent, index, arena, &made, error));
    }
    *member = made;
    return OK;
}

static size_t count_columns(const struct field *schema)
{
    if (schema->hidden)
        return 0;
    if (schema->shape != SHAPE_STRUCT)
        return 1;
    size_t count = 0;
    for (size_t i = 0; i < schema->child_count; i++)
        count += count_columns(&schema->children[i]);
    return count;
}

struct span field_dotted_name(struct arena *arena, struct span outer, struct span inner)
{
    size_t size = outer.size + 1 + inner.size;
    uint8_t *name = arena_zeroed(arena, size + 1, 1);
    if (!name)
        return (struct span){0};
    if (outer.size)
        memcpy(name, outer.data, outer.size);
    name[outer.size] = '.';
    if (inner.size)
        memcpy(name + outer.size + 1, inner.data, inner.size);
    return (struct span){name, size};
}

static enum status add_columns(const struct field *schema, const struct field *field,
                               struct span name, struct arena *arena, struct field **next,
                               struct error *error)
{
    if (schema->hidden)
        return OK;
    if (schema->shape != SHAPE_STRUCT) {
        **next = *field;
        (*next)++->name = name;
        return OK;
    }
    for (size_t i = 0; i < schema->child_count; i++) {
        struct field member;
        TRY(field_member(field, i, arena, &member, error));
        struct span member_name = field_dotted_name(arena, name, schema->children[i].name);
        if (!member_name.data)
            return arena_error(arena, error);
        TRY(add_columns(&schema->children[i], &member, member_name, arena, next, error));
    }
    return OK;
}

enum status field_flatten(const struct field *schema, const struct field *root, struct arena *arena,
                          const struct field **columns, size_t *count, struct error *error)
{
    struct field *first = ARENA_ARRAY(arena, struct field, count_columns(schema));
    if (!first)
        return arena_error(arena, error);
    struct field *next = first;
    for (size_t i = 0; i < schema->child_count; i++) {
        const struct field *column = &schema->children[i];
        TRY(add_columns(column, &root->children[i], column->name, arena, &next, error));
    }
    *columns = first;
    *count = (size_t)(next - first);
    return OK;
}

uint32_t field_shape_leaf(const struct field *field)
{
    for (size_t i = 0; i < field->child_count; i++) {
        const struct field *child = &field->children[i];
        while (child->origin == ORIGIN_DERIVED)
            child = child->input;
        if (child->origin == ORIGIN_FILE)
            return field_shape_leaf(child);
    }
    return field->stored.leaf;
}

void field_visit_leaves(const struct field *field, void (*visit)(void *context, uint32_t leaf),
                        void *context)
{
    while (field->origin == ORIGIN_DERIVED || field->origin == ORIGIN_SUPPLIED_MEMBER)
        field = field->input;
    if (field->origin != ORIGIN_FILE && field->origin != ORIGIN_SUPPLIED)
        return;
    visit(context, field_shape_leaf(field));
    for (size_t i = 0; i < field->child_count; i++)
        field_visit_leaves(&field->children[i], visit, context);
}

void field_add_to_digest(const struct field *field, struct digest *digest)
{
    const struct type *type = &field->type;
    const struct stored_levels *stored = &field->stored;
    const int64_t facts[] = {
        field->shape,        field->origin,    stored->leaf,     stored->defined,
        stored->has_element, stored->repeated, !field->constant, (int64_t)field->child_count};
    type_add_to_digest(type, digest);
    digest_add(digest, facts, sizeof facts);

    if (field->origin == ORIGIN_DERIVED) {
        digest_add_text(digest, field->derivation->name);
        digest_add_span(digest, field->argument);
        field_add_to_digest(field->input, digest);
    } else if (field->origin == ORIGIN_SUPPLIED_MEMBER) {
        field_add_to_digest(field->input, digest);
    } else if (field->origin == ORIGIN_CONSTANT && field->constant && field->shape == SHAPE_LEAF) {
        digest_add_span(digest, type_bytes(type, field->constant, 0));
    }
    for (size_t i = 0; i < field->child_count; i++) {
        digest_add_span(digest, field->children[i].name);
        /* A derived field's children only describe it; its input has the recipes. */
        if (field->origin != ORIGIN_DERIVED)
            field_add_to_digest(&field->children[i], digest);
    }
}
