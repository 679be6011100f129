/*
 * The index folder: small checksummed files under 128-bit keys, bounded in number and size.
 * It is only a cache, so no failure is reported: what cannot be loaded is worked out again.
 * Any number of threads and processes may share a folder.
 */
#pragma once

#include "base/buffer.h"
#include "base/digest.h"

/* Fills an empty buffer. False if the entry is absent, damaged, foreign or of another version. */
bool store_load(const char *folder, struct digest key, struct buffer *out);

void store_save(const char *folder, struct digest key, struct span data);
