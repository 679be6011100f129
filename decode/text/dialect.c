#include "text/dialect.h"

#include <stdlib.h>

/* Raise it with any change to any value's text, so that stored sizes are worked out again. */
#define TEXT_RULES_VERSION 2

static struct digest identify(const struct style *style)
{
    const struct text_options *options = &style->options;
    struct digest id = {0};
    digest_add_number(&id, TEXT_RULES_VERSION);
    digest_add_text(&id, PARQUETFS_VERSION);
    digest_add_text(&id, style->dialect->name);
    digest_add_text(&id, options->delimiter);
    digest_add_span(&id, buffer_span(&style->null));
    digest_add_number(&id, options->no_header);
    digest_add_number(&id, style->decimal_comma);
    scalar_options_add_to_digest(&options->scalar, &id);
    return id;
}

enum status style_new(const struct dialect *dialect, const struct text_options *options,
                      struct style **style, struct error *error)
{
    struct style *made = calloc(1, sizeof *made);
    if (!made)
        return error_memory(error);
    made->dialect = dialect;
    made->options = *options;
    dialect->init(made);
    /* Reserving gives even an empty null its SLACK. */
    if (!buffer_reserve(&made->null, 0)) {
        style_free(made);
        return error_memory(error);
    }
    made->id = identify(made);
    *style = made;
    return OK;
}

void style_free(struct style *style)
{
    if (!style)
        return;
    buffer_release(&style->null);
    free(style);
}
