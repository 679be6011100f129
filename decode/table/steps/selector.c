/*
 * Binding walks the schema and a part's fields side by side. Hops are pushed below every list and
 * map, so `items[0].price` becomes the first of `items[].price` and reads one leaf.
 */
#include "table/steps/selector.h"

#include "table/steps/pick.h"

/* One place in the walk. */
struct place {
    const struct field *schema;
    struct field field;
    const struct hop *hops; /* those still to take */
    size_t hop_count;
    bool picked; /* below an index or key, where a file's structs may differ from the schema's */
};

static enum status bind(const struct binding *binding, struct place place, struct field *out,
                        struct error *error);

static struct field null_like(const struct field *schema)
{
    struct field field = *schema;
    field.nullable = true;
    field.origin = ORIGIN_CONSTANT;
    field.constant = NULL;
    return field;
}

static bool is_null(const struct field *field)
{
    return field->origin == ORIGIN_CONSTANT && !field->constant;
}

/* The part's counterpart of the schema's child `index`, or NULL. */
static const struct field *find_member(const struct place *place, size_t index)
{
    const struct field *parent = &place->field;
    struct span name = place->schema->children[index].name;
    if (index < parent->child_count && span_equal(parent->children[index].name, name))
        return &parent->children[index];
    return field_child(parent, name);
}

static enum status enter_member(const struct binding *binding, struct place *place, size_t index,
                                struct error *error)
{
    const struct field *child = find_member(place, index);
    struct field parent = place->field;
    place->schema = &place->schema->children[index];
    if (!child || is_null(&parent)) {
        place->field = null_like(place->schema);
        return OK;
    }
    return field_member(&parent, (size_t)(child - parent.children), binding->arena, &place->field,
                        error);
}

/* Gives a struct the schema's children, as table/table.h requires of what reaches the top. */
static enum status conform_struct(const struct binding *binding, const struct place *place,
                                  struct field *out, struct error *error)
{
    size_t count = place->schema->child_count;
    struct field *children = ARENA_ARRAY(binding->arena, struct field, count);
    if (!children)
        return arena_error(binding->arena, error);
    for (size_t i = 0; i < count; i++) {
        const struct field *schema = &place->schema->children[i];
        const struct field *child = find_member(place, i);
        struct place below = {schema, child ? *child : null_like(schema), .picked = true};
        TRY(bind(binding, below, &children[i], error));
        children[i].name = schema->name;
    }
    *out = place->field;
    out->children = children;
    out->child_count = count;
    return OK;
}

/* A copy of a list or map, with the rest of the walk applied to its elements. */
static enum status bind_elements(const struct binding *binding, const struct field *collection,
                                 struct place elements, struct field *out, struct error *error)
{
    size_t count = collection->child_count;
    struct field *children = ARENA_ARRAY(binding->arena, struct field, count);
    if (!children)
        return arena_error(binding->arena, error);
    children[0] = collection->children[0];
    elements.field =
        is_null(collection) ? null_like(elements.schema) : *pick_element_of(collection);
    TRY(bind(binding, elements, &children[count - 1], error));

    *out = *collection;
    out->children = children;
    return OK;
}

static enum status bind_collection(const struct binding *binding, const struct place *place,
                                   struct field *out, struct error *error)
{
    const struct hop *hop = place->hops;
    struct place elements = {
        .schema = pick_element_of(place->schema),
        .hops = hop + 1,
        .hop_count = place->hop_count - 1,
        .picked = place->picked || hop->kind != HOP_EACH,
    };
    struct field collection = {0};
    TRY(bind_elements(binding, &place->field, elements, &collection, error));
    if (hop->kind == HOP_EACH)
        *out = collection;
    else if (is_null(&collection))
        *out = null_like(pick_element_of(&collection));
    else if (hop->kind == HOP_INDEX)
        return pick_by_index(&collection, &hop->number, binding->arena, out, error);
    else
        return pick_by_key(&collection, hop->key, binding->options, binding->arena, out, error);
    return OK;
}

static enum status bind(const struct binding *binding, struct place place, struct field *out,
                        struct error *error)
{
    bool looks_inside = place.hop_count || (place.picked && place.schema->shape == SHAPE_STRUCT);
    if (looks_inside && place.field.shape != place.schema->shape)
        place.field = null_like(place.schema);
    if (!looks_inside || (!place.hop_count && is_null(&place.field))) {
        *out = is_null(&place.field) ? null_like(place.schema) : place.field;
        return OK;
    }

    if (pick_is(&place.field)) {
        /* An earlier step has picked it. */
        struct field collection = {0};
        TRY(bind_elements(binding, place.field.input, place, &collection, error));
        return pick_again(&place.field, &collection, binding->arena, out, error);
    }
    if (!place.hop_count)
        return conform_struct(binding, &place, out, error);
    if (place.hops->kind != HOP_MEMBER)
        return bind_collection(binding, &place, out, error);

    TRY(enter_member(binding, &place, (size_t)place.hops->number, error));
    place.hops++;
    place.hop_count--;
    return bind(binding, place, out, error);
}

enum status selector_bind(const struct selector *selector, const struct binding *binding,
                          struct field *field, struct error *error)
{
    size_t column = (size_t)selector->hops[0].number;
    struct place place = {
        .schema = &binding->schema->children[column],
        .field = binding->root->children[column],
        .hops = selector->hops + 1,
        .hop_count = selector->hop_count - 1,
    };
    TRY(bind(binding, place, field, error));
    field->name = selector->name;
    field->hidden = false;
    return OK;
}

const struct field *selector_picked_from(const struct field *field)
{
    while (pick_is(field))
        field = pick_element_of(field->input);
    return field;
}
