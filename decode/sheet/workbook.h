/* A table as an .xlsx file. */
#pragma once

#include "table/table.h"
#include "text/dialect.h"
#include "view/content.h"
#include "view/engine.h"

struct workbook_plan {
    struct table *table;
    uint64_t rows; /* the table's own; they must fit one worksheet */
    size_t columns;
    const struct style *style; /* of dialect_worksheet */
    const char *title;
    const char *label;
};

/* As view_new(), but for a prepared table. Equal workbooks share what has been learnt of them. */
MUST_CHECK enum status workbook_new(struct engine *engine, const struct workbook_plan *plan,
                                    struct content **content, struct error *error);
