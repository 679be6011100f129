/*
 * Binding walks the schema and a part's fields side by side. Hops are pushed below every list and
 * map, so `items[0].price` becomes the first of `items[].price` and reads one leaf.
 */
#include "table/steps/selector.h"

#include "table/steps/pick.h"

/* Where the walk has got to. */
struct bind_state {
    const struct field *schema;
    struct field field;
    const struct hop *hops; /* those still to take */
    size_t hop_count;
    bool picked; /* below an index or key, where a file's structs may differ from the schema's */
};

static enum status bind(const struct binding *binding, struct bind_state state, struct field *out,
                        struct error *error);

const struct field *hop_take(const struct hop *hop, const struct field *from)
{
    if (hop->kind == HOP_MEMBER)
        return &from->children[hop->number];
    return hop->kind == HOP_EACH_KEY ? from->children : pick_element_of(from);
}

static bool is_null(const struct field *field)
{
    return field->origin == ORIGIN_CONSTANT && !field->constant;
}

static enum status enter_member(const struct binding *binding, struct bind_state *state,
                                size_t index, struct error *error)
{
    const struct field *child = field_counterpart(&state->field, state->schema, index);
    struct field parent = state->field;
    state->schema = &state->schema->children[index];
    if (!child || is_null(&parent)) {
        state->field = field_null_like(state->schema);
        return OK;
    }
    return field_member(&parent, (size_t)(child - parent.children), binding->arena, &state->field,
                        error);
}

/* Gives a struct the schema's children, as table/table.h requires of what reaches the top. */
static enum status conform_struct(const struct binding *binding, const struct bind_state *state,
                                  struct field *out, struct error *error)
{
    size_t count = state->schema->child_count;
    struct field *children = ARENA_ARRAY(binding->arena, struct field, count);
    if (!children)
        return arena_error(binding->arena, error);
    for (size_t i = 0; i < count; i++) {
        const struct field *schema = &state->schema->children[i];
        const struct field *child = field_counterpart(&state->field, state->schema, i);
        struct bind_state below = {schema, child ? *child : field_null_like(schema),
                                   .picked = true};
        TRY(bind(binding, below, &children[i], error));
        children[i].name = schema->name;
    }
    *out = state->field;
    out->children = children;
    out->child_count = count;
    return OK;
}

/* A copy of a list or map, with the rest of the walk applied to its elements. */
static enum status bind_elements(const struct binding *binding, const struct field *collection,
                                 struct bind_state elements, struct field *out, struct error *error)
{
    size_t count = collection->child_count;
    struct field *children = ARENA_ARRAY(binding->arena, struct field, count);
    if (!children)
        return arena_error(binding->arena, error);
    children[0] = collection->children[0];
    elements.field =
        is_null(collection) ? field_null_like(elements.schema) : *pick_element_of(collection);
    TRY(bind(binding, elements, &children[count - 1], error));

    *out = *collection;
    out->children = children;
    return OK;
}

static enum status bind_collection(const struct binding *binding, const struct bind_state *state,
                                   struct field *out, struct error *error)
{
    const struct hop *hop = state->hops;
    struct field whole = state->field;
    if (hop->kind == HOP_EACH_KEY) {
        whole.shape = SHAPE_LIST;
        whole.child_count = 1;
    }
    struct bind_state elements = {
        .schema = hop_take(hop, state->schema),
        .hops = hop + 1,
        .hop_count = state->hop_count - 1,
        .picked = state->picked || !hop_is_each(hop),
    };
    struct field collection = {0};
    TRY(bind_elements(binding, &whole, elements, &collection, error));
    if (hop_is_each(hop))
        *out = collection;
    else if (is_null(&collection))
        *out = field_null_like(pick_element_of(&collection));
    else if (hop->kind == HOP_INDEX)
        return pick_by_index(&collection, &hop->number, binding->arena, out, error);
    else
        return pick_by_key(&collection, hop->key, binding->options, binding->arena, out, error);
    return OK;
}

static enum status bind(const struct binding *binding, struct bind_state state, struct field *out,
                        struct error *error)
{
    bool looks_inside = state.hop_count || (state.picked && state.schema->shape == SHAPE_STRUCT);
    if (looks_inside && state.field.shape != state.schema->shape)
        state.field = field_null_like(state.schema);
    if (!looks_inside || (!state.hop_count && is_null(&state.field))) {
        *out = is_null(&state.field) ? field_null_like(state.schema) : state.field;
        return OK;
    }

    if (pick_is(&state.field)) {
        /* An earlier step has picked it. */
        struct field collection = {0};
        TRY(bind_elements(binding, state.field.input, state, &collection, error));
        return pick_again(&state.field, &collection, binding->arena, out, error);
    }
    if (!state.hop_count)
        return conform_struct(binding, &state, out, error);
    if (state.hops->kind != HOP_MEMBER)
        return bind_collection(binding, &state, out, error);

    TRY(enter_member(binding, &state, (size_t)state.hops->number, error));
    state.hops++;
    state.hop_count--;
    return bind(binding, state, out, error);
}

enum status selector_bind(const struct selector *selector, const struct binding *binding,
                          struct field *field, struct error *error)
{
    size_t column = (size_t)selector->hops[0].number;
    struct bind_state state = {
        .schema = &binding->schema->children[column],
        .field = binding->root->children[column],
        .hops = selector->hops + 1,
        .hop_count = selector->hop_count - 1,
    };
    TRY(bind(binding, state, field, error));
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

size_t selector_depth(const struct selector *selector)
{
    size_t depth = 0;
    for (size_t i = 0; i < selector->hop_count; i++)
        depth += hop_is_each(&selector->hops[i]);
    return depth;
}

const struct field *selector_target(const struct selector *selector, const struct field *schema)
{
    const struct field *field = schema;
    for (size_t i = 0; i < selector->hop_count && !hop_is_each(&selector->hops[i]); i++)
        field = hop_take(&selector->hops[i], field);
    return field;
}
