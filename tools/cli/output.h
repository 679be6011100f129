/* Standard output, for text in bulk. */
#pragma once

#include "view/content.h"

struct output {
    struct waiter waiter; /* gives up once nobody reads */
    bool failed;
    bool closed;

    /* Private. */
    uint8_t *mapping; /* NULL unless text is given to a pipe */
    uint64_t written;
};

void output_init(struct output *output);
void output_release(struct output *output);

/* Its context is a `struct output`. */
content_sink_fn output_write;
