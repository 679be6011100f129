#include "text/dialect.h"
#include "value/json.h"

static void jsonl_init(struct style *style)
{
    buffer_append_text(&style->null, "null");
}

static enum status jsonl_write(const struct style *style, const struct type *type,
                               const void *values, size_t count, struct arena *arena,
                               struct span *cells, struct error *error)
{
    return json_write_scalars(type, &style->options.scalar, values, count, arena, cells, error);
}

static enum status jsonl_measure(const struct style *style, const struct type *type,
                                 const void *values, size_t count, struct arena *arena,
                                 uint32_t *sizes, bool *done, struct error *error)
{
    const struct scalar_options *options = &style->options.scalar;
    if (type->kind == TYPE_STRING && type->physical == PHYSICAL_BYTE_ARRAY) {
        escape_measure(escaping_json(false), values, count, sizes);
        *done = true;
        return OK;
    }
    *done = json_is_always_bare(type) && scalar_can_measure(type, options);
    return *done ? scalar_measure(type, options, values, count, arena, sizes, error) : OK;
}

static void jsonl_glue(const struct style *style, const struct field *columns, size_t count,
                       size_t index, struct buffer *out)
{
    (void)style;
    if (index < count)
        json_append_key(columns[index].name, index, out);
    else
        buffer_append_text(out, "}\n");
}

const struct dialect dialect_jsonl = {.name = "jsonl",
                                      .nested = true,
                                      .init = jsonl_init,
                                      .write = jsonl_write,
                                      .measure = jsonl_measure,
                                      .glue = jsonl_glue};
