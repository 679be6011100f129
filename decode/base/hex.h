/* Bytes from hexadecimal digits, in either case. */
#pragma once

#include "base/span.h"

static inline int hex_digit_value(uint8_t digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    uint8_t lower = digit | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

/* Writes a byte for each pair of digits. Returns false, and stops, at anything else. */
static inline bool hex_decode(struct span digits, uint8_t *out)
{
    for (size_t i = 0; i < digits.size / 2; i++) {
        int high = hex_digit_value(digits.data[2 * i]);
        int low = hex_digit_value(digits.data[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        out[i] = (uint8_t)(high << 4 | low);
    }
    return digits.size % 2 == 0;
}
