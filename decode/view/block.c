#include "view/block.h"

#include <stdlib.h>

static enum status take_text(void *context, struct cache_value *value, struct error *error)
{
    (void)error;
    struct buffer *text = context;
    buffer_shrink(text);
    *value = (struct cache_value){text->data, text->capacity + SLACK};
    *text = (struct buffer){0};
    return OK;
}

struct cache_key block_text_key(struct digest view, const struct block *block)
{
    static const struct cache_type cached_text = {take_text, free};
    view.low += block->part;
    return (struct cache_key){&cached_text, view, block->first_row, block->end_row};
}
