/* GeoParquet 1 marks geometries in JSON under the footer's "geo" key, not with a logical type. */
#include <errno.h>
#include <jansson.h>

#include "parquet/schema.h"

static bool is_wkb(const json_t *columns, struct span name)
{
    const json_t *column = json_object_getn(columns, (const char *)name.data, name.size);
    const char *encoding = json_string_value(json_object_get(column, "encoding"));
    return encoding && strcmp(encoding, "WKB") == 0;
}

static json_t *load(struct span text)
{
    return json_loadb((const char *)text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL);
}

/* GeoPandas has written NaN in the bounding box of a column of empty shapes, which JSON forbids. */
static json_t *load_with_zeros_for_nan(struct span text)
{
    static const char *const words[] = {"NaN", "Infinity"};
    struct buffer copy = {0};
    buffer_append_span(&copy, text);
    char *mended = (char *)buffer_string(&copy);
    for (size_t i = 0; mended && i < COUNT_OF(words); i++) {
        for (char *word = mended; (word = strstr(word, words[i]));) {
            memset(word, ' ', strlen(words[i]));
            *word = '0';
        }
    }
    json_t *document = mended ? load(buffer_span(&copy)) : NULL;
    buffer_release(&copy);
    return document;
}

enum status schema_mark_geometries(struct schema *schema, struct span geo, struct error *error)
{
    errno = 0;
    json_t *document = load(geo);
    if (!document && errno != ENOMEM)
        document = load_with_zeros_for_nan(geo);
    if (!document)
        return errno == ENOMEM ? error_memory(error) : OK;

    const json_t *described = json_object_get(document, "columns");
    for (size_t i = 0; i < schema->column_count; i++) {
        struct field *column = &schema->columns[i];
        if (column->shape == SHAPE_LEAF && column->type.kind == TYPE_BINARY &&
            column->type.physical == PHYSICAL_BYTE_ARRAY && is_wkb(described, column->name))
            column->type.kind = schema->leaves[column->stored.leaf].type.kind = TYPE_GEOMETRY;
    }
    json_decref(document);
    return OK;
}
