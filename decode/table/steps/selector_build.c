/* Selectors that come from a schema and not from a path. */
#include "base/buffer.h"
#include "table/steps/pick.h"
#include "table/steps/selector.h"

enum status selector_extend(struct selector *selector, struct hop hop, struct arena *arena,
                            struct error *error)
{
    struct hop *hops = ARENA_ARRAY(arena, struct hop, selector->hop_count + 1);
    if (!hops)
        return arena_error(arena, error);
    for (size_t i = 0; i < selector->hop_count; i++)
        hops[i] = selector->hops[i];
    hops[selector->hop_count++] = hop;
    selector->hops = hops;
    return OK;
}

enum status selector_enter_member(struct selector *selector, const struct field *parent,
                                  size_t index, struct arena *arena, struct error *error)
{
    struct span name = parent->children[index].name;
    selector->name = selector->hop_count ? field_dotted_name(arena, selector->name, name)
                                         : arena_copy(arena, name);
    if (!selector->name.data)
        return arena_error(arena, error);
    return selector_extend(selector, (struct hop){HOP_MEMBER, .number = (int64_t)index}, arena,
                           error);
}

static enum status add_leaves(const struct selector *selector, const struct field *field,
                              bool into_lists, struct arena *arena, struct buffer *out,
                              struct error *error)
{
    bool is_collection = field->shape == SHAPE_LIST || field->shape == SHAPE_MAP;
    if (field->shape != SHAPE_STRUCT && !(is_collection && into_lists)) {
        buffer_append(out, selector, sizeof *selector);
        return buffer_check(out, error);
    }
    for (size_t i = 0; i < field->child_count; i++) {
        const struct field *child = &field->children[i];
        struct selector below = *selector;
        struct hop each = {.kind = child == pick_element_of(field) ? HOP_EACH : HOP_EACH_KEY};
        if (child->hidden)
            continue;
        TRY(is_collection ? selector_extend(&below, each, arena, error)
                          : selector_enter_member(&below, field, i, arena, error));
        TRY(add_leaves(&below, child, into_lists, arena, out, error));
    }
    return OK;
}

enum status selectors_of_leaves(const struct field *schema, bool into_lists, struct arena *arena,
                                const struct selector **selectors, size_t *count,
                                struct error *error)
{
    struct buffer found = {0};
    enum status status =
        add_leaves(&(struct selector){0}, schema, into_lists, arena, &found, error);
    *selectors = (const struct selector *)arena_copy(arena, buffer_span(&found)).data;
    *count = found.size / sizeof **selectors;
    buffer_release(&found);
    return status != OK || *selectors ? status : arena_error(arena, error);
}
