/*
 * POSIX extended regular expressions over UTF-8, the same in every locale.
 *
 * Patterns come from paths, so matching takes fixed memory and time linear in the text. The C
 * library's regexec() and backtracking engines promise neither.
 */
#pragma once

#include "base/arena.h"

struct regex;         /* immutable */
struct regex_matcher; /* one thread uses it at a time; it gets faster with use */

/* A mistake is ERR_USAGE, and sets `*mistake_at` to its byte in the pattern. */
MUST_CHECK enum status regex_compile(struct span pattern, struct arena *arena,
                                     const struct regex **regex, size_t *mistake_at,
                                     struct error *error);

/* NULL if memory is short. Release it with free(). */
struct regex_matcher *regex_matcher_new(const struct regex *regex);

/*
 * Sets found[i] to whether the pattern occurs in text i. One that keeps hundreds of partial
 * matches alive, in ever new combinations, is given up with ERR_LIMIT.
 */
MUST_CHECK enum status regex_search(struct regex_matcher *matcher, const struct span *texts,
                                    size_t count, uint8_t *found, struct error *error);
