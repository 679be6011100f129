/* Hugging Face's datasets library stores a class as its number, and keeps the names in JSON. */
#include "parquet/convention/convention.h"
#include "value/escape.h"

#define KEY "huggingface"

static enum status set_labels(struct adjuster *adjuster, struct field *field, const json_t *names)
{
    if (field->shape != SHAPE_LEAF || field->type.kind != TYPE_SIGNED || !json_array_size(names))
        return adjuster_misfit(adjuster, KEY, field);
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        buffer_append_text(&text, i ? ", " : "[");
        escape_append(escaping_json(false), json_span(json_array_get(names, i)), &text);
    }
    buffer_append_byte(&text, ']');
    struct arena *arena = &adjuster->footer->arena;
    field->labels = text.failed ? NULL : (const char *)arena_copy(arena, buffer_span(&text)).data;
    buffer_release(&text);
    return field->labels ? OK : arena_error(arena, adjuster->error);
}

/* A Sequence of dicts is stored as a struct of lists, so lists are passed over on both sides. */
static enum status adjust_field(struct adjuster *adjuster, struct field *field,
                                const json_t *feature)
{
    while (field->shape == SHAPE_LIST)
        field = adjustable_child(field, 0);
    if (json_is_array(feature))
        return adjust_field(adjuster, field, json_array_get(feature, 0));
    struct span kind = json_span_at(feature, "_type");
    if (span_is(kind, "ClassLabel"))
        return set_labels(adjuster, field, json_object_get(feature, "names"));
    if (kind.data)
        return adjust_field(adjuster, field, json_object_get(feature, "feature"));
    for (size_t i = 0; feature && i < field->child_count; i++) {
        struct field *child = adjustable_child(field, i);
        TRY(adjust_field(adjuster, child, json_member_for(feature, child)));
    }
    return OK;
}

static enum status adjust_features(struct adjuster *adjuster, const json_t *document)
{
    return adjust_field(adjuster, &adjuster->footer->root,
                        json_object_get(json_object_get(document, "info"), "features"));
}

enum status convention_huggingface(struct adjuster *adjuster)
{
    if (json_plainly_lacks(footer_value(adjuster->footer, KEY), "{\"info\": {", "ClassLabel"))
        return OK;
    return adjuster_use_json(adjuster, KEY, adjust_features);
}
