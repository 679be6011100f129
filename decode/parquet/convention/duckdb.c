/* DuckDB stores infinite dates and timestamps as the largest integer and its negative. */
#include "parquet/convention/convention.h"

static enum status adjust_leaf(struct adjuster *adjuster, struct field *field, const void *context)
{
    (void)adjuster;
    (void)context;
    /* A variant's metadata column carries the mark for the values that are encoded within. */
    field->type.infinities = field->type.kind == TYPE_DATE ||
                             is_stored_as(field, TYPE_TIMESTAMP, PHYSICAL_INT64) ||
                             (field->type.kind == TYPE_BINARY && span_is(field->name, "metadata"));
    return OK;
}

enum status convention_duckdb(struct adjuster *adjuster)
{
    if (!footer_writer_is(adjuster->footer, "DuckDB"))
        return OK;
    return adjuster_each_leaf(adjuster, adjust_leaf, NULL);
}
