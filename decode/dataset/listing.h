/* The names in a folder, and what names and paths tell. */
#pragma once

#include <dirent.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/file_facts.h"

#define DIGITS "0123456789"

struct listing_entry {
    const char *name;
    unsigned char type; /* as readdir() gives it, so it may be DT_UNKNOWN */
};

struct listing {
    struct listing_entry *entries; /* in no order, without `.` and `..` */
    size_t count;
};

/* The next entry but `.` and `..`, or NULL at the end. Failures name `folder`. */
MUST_CHECK enum status listing_next(DIR *stream, const char *folder, const struct dirent **entry,
                                    struct error *error);

/* Keeps no descriptor. Failures name the folder. */
MUST_CHECK enum status listing_read(const char *folder, struct arena *arena,
                                    struct listing *listing, struct error *error);

bool listing_has(struct listing listing, const char *name);

/* Orders by bytes, but runs of digits by their value: part-2 before part-10. */
int path_compare_naturally(const char *a, const char *b);

/* What follows the last slash. */
const char *path_last_name(const char *path);

/* `name` in `folder`, which may be empty or the root. NULL if the arena fails. */
char *path_join(const char *folder, const char *name, struct arena *arena);

/* What follows `folder` and its slash in `path`; "" for the folder itself; NULL if not within. */
const char *path_below(const char *folder, const char *path);

/*
 * Follows the links in `*path`, which it replaces by a copy in `arena` if there are any. With
 * `in_real_folder` only the last name may be one. Messages do not name the path.
 */
MUST_CHECK enum status path_resolve(const char **path, bool in_real_folder, struct arena *arena,
                                    struct file_facts *facts, struct error *error);

/* Whether a failure to reach a path means that there is no such file. */
bool error_is_absence(const struct error *error);

/* What follows `prefix` in `name`, or NULL if it starts otherwise. */
const char *name_after(const char *name, const char *prefix);

bool name_ends_with(const char *name, const char *suffix);
