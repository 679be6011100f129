/* Base64 with the standard alphabet (RFC 4648). */
#pragma once

#include "base/span.h"

/* Padding is optional. `out` needs room for text.size bytes. False if the text is not base64. */
bool base64_decode(struct span text, uint8_t *out, size_t *size);
