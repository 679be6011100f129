/*
 * The index folder: small checksummed files under 128-bit keys, bounded in number and size.
 * It is only a cache, so a failure costs only time: what cannot be loaded is worked out again.
 * Any number of threads and processes may share a folder.
 */
#pragma once

#include <stdatomic.h>

#include "base/buffer.h"
#include "base/digest.h"

/* Zeroed but for `folder`, which is made when first needed. With none, it keeps nothing. */
struct store {
    const char *folder;
    atomic_int failure; /* the errno of the latest save that failed */
};

/* Fills an empty buffer. False if the entry is absent, damaged, foreign or of another version. */
bool store_load(struct store *store, struct digest key, struct buffer *out);

void store_save(struct store *store, struct digest key, struct span data);
void store_remove(struct store *store, struct digest key);

/* Fails if anything could not be saved. */
MUST_CHECK enum status store_check(const struct store *store, struct error *error);
