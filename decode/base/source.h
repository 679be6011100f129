/*
 * One version of a regular file, read with pread. Thread-safe.
 *
 * A source has a descriptor only while somebody holds it, so any number can be kept. Every read
 * proves that the file has not been changed in place; otherwise it fails with ERR_CHANGED.
 * Messages from here do not name the file: the caller does.
 */
#pragma once

#include "base/buffer.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/file_facts.h"

struct source;

/* Opens nothing. `facts` says which version is meant. */
MUST_CHECK enum status source_new(const char *path, const struct file_facts *facts,
                                  struct source **source, struct error *error);
void source_free(struct source *source);

/*
 * Keeps the file open, and so readable even after it is replaced, until source_drop(). The first
 * time, it waits until no write can go on, or begin, without changing the file's times.
 */
MUST_CHECK enum status source_hold(struct source *source, struct error *error);
void source_drop(struct source *source);

/* Reads exactly `size` bytes of a held source. A range past the end is ERR_CORRUPT. */
MUST_CHECK enum status source_read(struct source *source, uint64_t offset, size_t size, void *out,
                                   struct error *error);

/* Whether a held source is on a filesystem where every seek costs a round trip. */
bool source_is_remote(const struct source *source);

/* The version of a held source, as it can be known again after a network remount. */
struct digest source_stored_version(struct source *source);

/* Reads a range of a held source in one sweep, so that the kernel has it for smaller reads. */
void source_prefetch(struct source *source, uint64_t offset, uint64_t size);

const char *source_path(const struct source *source);
uint64_t source_size(const struct source *source);

/* Appends a whole regular file of at most `limit` bytes to `out`. */
MUST_CHECK enum status source_read_whole(const char *path, size_t limit, struct buffer *out,
                                         struct error *error);

/* Bytes read from all sources by this process. */
uint64_t source_bytes_read(void);
