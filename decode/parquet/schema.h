/* The footer's flat list of schema elements, made into a tree of fields and a list of leaves. */
#pragma once

#include "base/cursor.h"
#include "parquet/footer.h"

/* The arrays of footer->root and footer->leaves, for the later fields of the footer to amend. */
struct schema {
    struct field *columns;
    size_t column_count;
    struct leaf *leaves;
    size_t leaf_count;
};

/* Reads a list<SchemaElement> and sets the footer's root and leaves. */
MUST_CHECK enum status schema_read(struct cursor *in, struct footer *footer, struct schema *schema,
                                   struct error *error);

/* Makes geometries of the WKB columns that GeoParquet's JSON names. Other text is ignored. */
MUST_CHECK enum status schema_mark_geometries(struct schema *schema, struct span geo,
                                              struct error *error);
