#include "base/base64.h"

#include "base/compiler.h"

#define DIGIT_BITS 6

/* Negative if it is no digit. */
static int digit_value(uint8_t digit)
{
    int value = digit == '+' ? 62 : -1;
    value = digit == '/' ? 63 : value;
    value = (uint8_t)(digit - 'A') < 26 ? digit - 'A' : value;
    value = (uint8_t)(digit - 'a') < 26 ? digit - 'a' + 26 : value;
    return (uint8_t)(digit - '0') < 10 ? digit - '0' + 52 : value;
}

bool base64_decode(struct span text, uint8_t *out, size_t *size)
{
    while (text.size && text.data[text.size - 1] == '=')
        text.size--;
    /* Two passes, so that the first can be vectorised. */
    uint8_t any_bits = 0;
    for (size_t i = 0; i < text.size; i++)
        any_bits |= out[i] = (uint8_t)digit_value(text.data[i]);

    uint8_t *end = out;
    const uint8_t *digits = out;
    for (size_t left = text.size; left > 1; left -= MIN(left, 4), digits += 4) {
        *end++ = (uint8_t)(digits[0] << 2 | digits[1] >> 4);
        if (left > 2)
            *end++ = (uint8_t)(digits[1] << 4 | digits[2] >> 2);
        if (left > 3)
            *end++ = (uint8_t)(digits[2] << 6 | digits[3]);
    }
    *size = (size_t)(end - out);
    return any_bits >> DIGIT_BITS == 0 && text.size % 4 != 1;
}
