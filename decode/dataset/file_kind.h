/* Tells Parquet files from others: by name where that settles it, and otherwise by content. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum file_kind {
    FILE_PARQUET, /* whatever it holds, so that a damaged file is an error */
    FILE_OTHER,
    FILE_UNSETTLED,
};

enum file_kind file_kind_of_name(const char *name);

/* The name without the extensions that say Parquet, if it has them. */
struct span file_stem(const char *name);

/* Settles the kind of a regular file that may be of any. Failures name the file. */
MUST_CHECK enum status file_kind_of_content(const char *path, enum file_kind *kind,
                                            struct error *error);

/* Whether the name is one that writers give to what is not part of the data. */
static inline bool file_is_hidden(const char *name)
{
    return name[0] == '.' || name[0] == '_';
}
