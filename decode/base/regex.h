/* POSIX extended regular expressions over UTF-8, the same in every locale, matched by PCRE2. */
#pragma once

#include "base/error.h"
#include "base/span.h"

struct regex;         /* immutable */
struct regex_matcher; /* one thread uses it at a time, for any regex */

/* A mistake is ERR_USAGE, and sets `*mistake_at` to its byte in the pattern. */
MUST_CHECK enum status regex_compile(struct span pattern, struct regex **regex, size_t *mistake_at,
                                     struct error *error);
void regex_free(struct regex *regex);

/* The bytes of memory that it holds. */
size_t regex_memory(const struct regex *regex);

/* NULL if memory is short. */
struct regex_matcher *regex_matcher_new(void);
void regex_matcher_free(struct regex_matcher *matcher);

/*
 * Sets found[i] to whether the pattern occurs in text i, which must be valid UTF-8 with SLACK
 * behind it. It takes bounded memory and linear time; a search that would take more is ERR_LIMIT.
 */
MUST_CHECK enum status regex_search(const struct regex *regex, struct regex_matcher *matcher,
                                    const struct span *texts, size_t count, uint8_t *found,
                                    struct error *error);
