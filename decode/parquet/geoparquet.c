/* GeoParquet 1 marks geometries in JSON under the footer's "geo" key, not with a logical type. */
#include "base/json_parse.h"
#include "parquet/schema.h"

#define MAX_GEO_BYTES (8 * MIB)

static enum status parse(struct span text, json_t **document, struct error *error)
{
    struct cursor in = cursor_over(text);
    return json_parse(&in, JSON_DECODE_INT_AS_REAL, document, error);
}

/* Python writes NaN, which JSON forbids, as in the bounding box of a column of empty shapes. */
static enum status parse_with_zeros_for_nan(struct span text, json_t **document,
                                            struct error *error)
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
    enum status status = mended ? parse(buffer_span(&copy), document, error) : error_memory(error);
    buffer_release(&copy);
    return status;
}

static bool is_wkb(const json_t *columns, struct span name)
{
    const json_t *column = json_object_getn(columns, (const char *)name.data, name.size);
    const char *encoding = json_string_value(json_object_get(column, "encoding"));
    return encoding && strcmp(encoding, "WKB") == 0;
}

enum status schema_mark_geometries(struct schema *schema, struct span geo, struct error *error)
{
    /* A document takes up to a hundred times its size in memory. */
    if (geo.size > MAX_GEO_BYTES)
        return FAIL(error, ERR_LIMIT,
                    "GeoParquet metadata of %zu bytes is over the limit of %zu MiB", geo.size,
                    MAX_GEO_BYTES / MIB);
    json_t *document;
    enum status status = parse(geo, &document, error);
    if (status == ERR_CORRUPT)
        status = parse_with_zeros_for_nan(geo, &document, error);
    if (status != OK)
        return status == ERR_CORRUPT ? OK : status;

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
