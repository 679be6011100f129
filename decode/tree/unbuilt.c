/* Refusals for features that are not built yet. The real functions take precedence. */

#include "table/step.h"
#include "view/sheet.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK bool step_is_name(const char *name)
{
    return false;
}
WEAK enum status step_apply(struct table *input, const char *name, const char *argument,
                            const struct scalar_options *options, struct table **table,
                            struct error *error)
{
    return FAIL(error, ERR_UNSUPPORTED, "steps are not built yet");
}
WEAK enum status sheets_new(const struct text_options *options, uint64_t piece_rows,
                            struct sheets **sheets, struct error *error)
{
    return OK;
}
WEAK void sheets_free(struct sheets *sheets)
{
}
WEAK enum status sheet_count(const struct sheets *sheets, struct table *table,
                             struct waiter *waiter, size_t *pieces, struct error *error)
{
    return FAIL(error, ERR_UNSUPPORTED, "sheets are not built yet");
}
WEAK enum status sheet_new(const struct sheets *sheets, struct engine *engine, struct table *table,
                           size_t piece, enum sheet_format format, const char *title,
                           const char *label, struct waiter *waiter, struct content **content,
                           struct error *error)
{
    return FAIL(error, ERR_UNSUPPORTED, "sheets are not built yet");
}
