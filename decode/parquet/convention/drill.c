/* Drill before 1.9 added the Julian day of 1970 to each date, twice (DRILL-4203). */
#include "parquet/convention/convention.h"

#define FIRST_DAY_OF_5000 1106685
#define LAST_DAY_OF_9999 2932896

static enum status adjust_leaf(struct adjuster *adjuster, struct field *field,
                               const void *correction)
{
    struct correction *current = &adjuster_leaf(adjuster, field)->correction;
    if (field->type.kind == TYPE_DATE && current->kind == CORRECT_NOTHING)
        *current = *(const struct correction *)correction;
    return OK;
}

enum status convention_drill(struct adjuster *adjuster)
{
    const struct footer *footer = adjuster->footer;
    if (version_number(footer_value(footer, "drill-writer.version")) >= VERSION(2, 0) ||
        span_is(footer_value(footer, "is.date.correct"), "true"))
        return OK;
    bool is_drill = footer_value(footer, "drill.version").data ||
                    footer_writer_is(footer, "parquet-mr version 1.8.1-drill");
    /* The oldest files are signed as those of other programs are, for which 9999 is a real year. */
    if (!is_drill && !span_is(footer->created_by, "parquet-mr"))
        return OK;
    struct correction correction = {CORRECT_DRILL, .last_true_day = is_drill ? FIRST_DAY_OF_5000
                                                                             : LAST_DAY_OF_9999};
    return adjuster_each_leaf(adjuster, adjust_leaf, &correction);
}
