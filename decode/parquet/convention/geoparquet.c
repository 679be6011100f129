/* GeoParquet 1 marks geometries in JSON under the "geo" key, not with a logical type. */
#include "parquet/convention/convention.h"

#define KEY "geo"

static enum status mark_geometries(struct adjuster *adjuster, const json_t *document)
{
    const struct field *root = &adjuster->footer->root;
    const json_t *described = json_object_get(document, "columns");
    for (size_t i = 0; i < root->child_count; i++) {
        struct field *column = adjustable_child(root, i);
        if (!span_is(json_span_at(json_member_for(described, column), "encoding"), "WKB"))
            continue;
        if (is_stored_as(column, TYPE_BINARY, PHYSICAL_BYTE_ARRAY))
            column->type.kind = TYPE_GEOMETRY;
        else if (!is_stored_as(column, TYPE_GEOMETRY, PHYSICAL_BYTE_ARRAY))
            TRY(adjuster_misfit(adjuster, KEY, column));
    }
    return OK;
}

enum status convention_geoparquet(struct adjuster *adjuster)
{
    return adjuster_use_json(adjuster, KEY, mark_geometries);
}
