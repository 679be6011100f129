/* 128-bit identities, built by folding in one fact after another. Stable across runs. */
#pragma once

#include "base/span.h"

struct digest {
    uint64_t low;
    uint64_t high;
};

void digest_add(struct digest *digest, const void *data, size_t size);

static inline void digest_add_span(struct digest *digest, struct span bytes)
{
    digest_add(digest, bytes.data, bytes.size);
}

static inline void digest_add_text(struct digest *digest, const char *text)
{
    digest_add_span(digest, span_of(text));
}

static inline void digest_add_number(struct digest *digest, uint64_t number)
{
    digest_add(digest, &number, sizeof number);
}

static inline void digest_add_digest(struct digest *digest, struct digest other)
{
    digest_add(digest, &other, sizeof other);
}

static inline bool digest_equal(struct digest a, struct digest b)
{
    return a.low == b.low && a.high == b.high;
}
