/* What a folder holds besides its table, for schema.txt. A zeroed struct counts nothing. */
#pragma once

#include "base/arena.h"

struct left_out {
    size_t files;
    size_t folders;
    const char *first[5]; /* paths; that of a folder ends with a slash */
};

/* Counts `name` in `folder`, which is a path below the table's. */
MUST_CHECK enum status left_out_add(struct left_out *left_out, const char *folder, const char *name,
                                    bool is_folder, struct arena *arena, struct error *error);

/* One line, or NULL if nothing was left out. */
MUST_CHECK enum status left_out_describe(const struct left_out *left_out, struct arena *arena,
                                         const char **line, struct error *error);
