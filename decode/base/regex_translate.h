/* From POSIX's extended syntax to PCRE2's. The two look alike, but differ in many details. */
#pragma once

#include "base/buffer.h"

/* Each `.*` follows a callout. They are numbered from 1; those past this many get none. */
#define REGEX_MAX_CALLOUTS 16

#define REGEX_MAX_LITERALS 8

/* Bytes that every match of a branch holds, but for the case of ASCII letters. */
struct regex_literal {
    uint8_t bytes[32];
    size_t size;
};

struct regex_translation {
    struct buffer text;   /* for PCRE2_UTF and PCRE2_DOTALL. It occurs where the pattern does. */
    size_t longest_count; /* the largest n of any {n} or {n,m} */
    bool counts_groups;   /* PCRE2 copies such groups, and any callouts within them */
    struct regex_literal literals[REGEX_MAX_LITERALS]; /* the longest of each outermost branch */
    size_t branch_count;
};

/*
 * Fills a zeroed translation, whose text must be released whatever the result. A mistake is
 * ERR_USAGE, and sets `*mistake_at` to its byte in the pattern. With `ascii`, classes are several
 * times as fast, but right only for texts that are all ASCII.
 */
MUST_CHECK enum status regex_translate(struct span pattern, bool ascii,
                                       struct regex_translation *translation, size_t *mistake_at,
                                       struct error *error);
