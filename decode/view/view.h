/* A table's text in one style. */
#pragma once

#include "table/table.h"
#include "text/dialect.h"
#include "view/content.h"
#include "view/engine.h"

/*
 * Does no work yet, so `table` need not be prepared. Views of equal tables and styles are one
 * object, which the cache keeps with what it has learnt. Retains `table`; `style` must outlive
 * the engine. `label` names the view in progress reports.
 */
MUST_CHECK enum status view_new(struct engine *engine, struct table *table,
                                const struct style *style, const char *label,
                                struct content **content, struct error *error);
