/* Steps for parsing short ASCII text with a cursor. What does not match fails the cursor. */
#pragma once

#include <strings.h>

#include "base/cursor.h"
#include "value/calendar.h"

/* In any letter case. */
static inline bool text_is_word(struct span text, const char *word)
{
    return text.size == strlen(word) && strncasecmp((const char *)text.data, word, text.size) == 0;
}

/* The next byte, or 0 at the end. */
static inline uint8_t read_peek(const struct cursor *text)
{
    return text->left ? *text->at : 0;
}

/* Takes the next byte if it is one of `choices`. Never fails. */
static inline bool read_if(struct cursor *text, const char *choices)
{
    return read_peek(text) && strchr(choices, read_peek(text)) && cursor_u8(text);
}

static inline void read_expect(struct cursor *text, const char *choices)
{
    if (!read_if(text, choices))
        cursor_fail(text);
}

static inline bool read_at_digit(const struct cursor *text)
{
    return read_peek(text) >= '0' && read_peek(text) <= '9';
}

static inline bool read_all(const struct cursor *text)
{
    return !text->failed && !text->left;
}

/* -1 or 1, from an optional sign. */
static inline int read_sign(struct cursor *text)
{
    if (read_if(text, "-"))
        return -1;
    read_if(text, "+");
    return 1;
}

/* Any number of digits, or none. Never fails. */
static inline struct span read_digits(struct cursor *text)
{
    struct span digits = {text->at, 0};
    for (; read_at_digit(text); digits.size++)
        cursor_u8(text);
    return digits;
}

/* One to `most_digits` digits, at most 18, that make a number from `least` to `most`. */
static inline int64_t read_number(struct cursor *text, int most_digits, int64_t least, int64_t most)
{
    int64_t number = 0;
    int digits = 0;
    for (; digits < most_digits && read_at_digit(text); digits++)
        number = number * 10 + (cursor_u8(text) - '0');
    if (digits && number >= least && number <= most)
        return number;
    cursor_fail(text);
    return least;
}

/* An optional fraction of a second. Digits past the ninth are taken only if they are zeros. */
static inline uint32_t read_nanos(struct cursor *text)
{
    if (!read_if(text, ".,"))
        return 0;
    if (!read_at_digit(text))
        cursor_fail(text);
    uint32_t nanos = 0;
    for (int i = 0; i < NANO_DIGITS; i++)
        nanos = nanos * 10 + (read_at_digit(text) ? cursor_u8(text) - (uint32_t)'0' : 0);
    while (read_if(text, "0")) {
    }
    return nanos;
}
