#include "text/layout.h"

static enum status whole_columns(struct layout *layout, const struct field *schema,
                                 const struct field *root, struct arena *arena, struct error *error)
{
    struct field *columns = ARENA_ARRAY(arena, struct field, schema->child_count);
    if (!columns)
        return arena_error(arena, error);
    layout->columns = columns;
    for (size_t i = 0; i < schema->child_count; i++) {
        if (schema->children[i].hidden)
            continue;
        columns[layout->count] = root->children[i];
        columns[layout->count++].name = schema->children[i].name;
    }
    return OK;
}

static enum status find_columns(struct layout *layout, const struct style *style,
                                const struct field *schema, const struct field *root,
                                struct arena *arena, struct error *error)
{
    *layout = (struct layout){0};
    if (style->dialect->nested)
        return whole_columns(layout, schema, root, arena, error);
    return field_flatten(schema, root, arena, &layout->columns, &layout->count, error);
}

enum status layout_init(struct layout *layout, const struct style *style,
                        const struct field *schema, const struct field *root, struct arena *arena,
                        struct error *error)
{
    TRY(find_columns(layout, style, schema, root, arena, error));
    struct span *glue = ARENA_ARRAY(arena, struct span, layout->count + 1);
    if (!glue)
        return arena_error(arena, error);

    struct buffer text = {0};
    for (size_t i = 0; i <= layout->count; i++) {
        size_t before = text.size;
        style->dialect->glue(style, layout->columns, layout->count, i, &text);
        glue[i].size = text.size - before;
    }
    struct span all = text.failed ? (struct span){0} : arena_copy(arena, buffer_span(&text));
    buffer_release(&text);
    if (!all.data)
        return error_memory(error);

    for (size_t i = 0; i <= layout->count; i++) {
        glue[i].data = all.data + layout->glue_bytes;
        layout->glue_bytes += glue[i].size;
    }
    layout->glue = glue;
    layout->null = buffer_span(&style->null);
    return OK;
}

enum status layout_header(const struct style *style, const struct field *schema, struct buffer *out,
                          bool *has_columns, struct error *error)
{
    struct arena arena = {0};
    struct layout layout;
    enum status status = find_columns(&layout, style, schema, schema, &arena, error);
    *has_columns = layout.count > 0;
    if (status == OK && layout.count && style->dialect->header)
        style->dialect->header(style, layout.columns, layout.count, out);
    arena_release(&arena);
    return status == OK ? buffer_check(out, error) : status;
}
