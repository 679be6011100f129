/* Percent-encoding, as in column file names, steps, partition folders and URIs. */
#pragma once

#include "base/buffer.h"

/* Appends `text` as one path component: `/`, `%`, control bytes and a leading `.` are encoded. */
void percent_encode(struct span text, struct buffer *out);

/*
 * Writes the decoded bytes to `out`, which needs room for text.size and may be text.data itself,
 * and returns their number. A `%` without two hexadecimal digits after it stands for itself.
 */
size_t percent_decode(struct span text, uint8_t *out);
