/* UTF-8, one character at a time and in no locale. */
#pragma once

#include "base/span.h"

static inline bool utf8_is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Reads the character that starts `text` and returns its size; 0 unless RFC 3629 allows it. */
static inline size_t utf8_decode(struct span text, uint32_t *character)
{
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!text.size)
        return 0;
    uint8_t lead = text.data[0];
    if (lead < 0x80) {
        *character = lead;
        return 1;
    }
    size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (utf8_is_continuation(lead) || size > text.size)
        return 0;
    uint32_t code = lead & (0xffU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_is_continuation(text.data[i]))
            return 0;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < least_of_size[size] || code > 0x10ffff || surrogate)
        return 0;
    *character = code;
    return size;
}
