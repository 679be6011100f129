/* The only way from a path in a log to a file. It never leads past the table's boundary. */
#pragma once

#include "base/buffer.h"
#include "dataset/digest_map.h"
#include "table/table.h"

/* A file or folder that a version of a lake depends on. */
struct lake_file {
    struct span name; /* from the table's folder; also a constant for _file */
    const char *path; /* absolute and free of links */
    struct file_facts facts;
};

struct lake_files {
    struct arena *arena;
    const char *folder;
    const char *boundary; /* that folder, or one above it */
    bool reaches_out;     /* the format may have files outside the folder */
    struct buffer list;   /* of const struct lake_file *, in the order they were asked for */
    struct digest_map positions;
};

/*
 * `source` is the boundary if it is not NULL and holds `folder`. `arena` must outlive `files`,
 * which must be released either way.
 */
MUST_CHECK enum status lake_files_init(struct lake_files *files, const char *folder,
                                       const char *source, struct arena *arena,
                                       struct error *error);
void lake_files_release(struct lake_files *files);

/* Finds and records a file or folder by its relative path. A missing one is ERR_CORRUPT. */
MUST_CHECK enum status lake_files_find(struct lake_files *files, const char *name,
                                       const struct lake_file **file, struct error *error);

/* The same for a regular file, whose contents then replace those of `out`. */
MUST_CHECK enum status lake_files_read(struct lake_files *files, const char *name,
                                       const struct lake_file **file, struct buffer *out,
                                       struct error *error);

/* The version of all recorded files as they were found, and whether they are still the same. */
struct digest lake_files_id(const struct lake_files *files);
bool lake_files_are_unchanged(const struct lake_files *files);

MUST_CHECK enum status lake_files_visit(const struct lake_files *files, table_source_fn *visit,
                                        void *context, struct error *error);

/* Replaces the contents of `out` with a range of the file. Failures name it. */
MUST_CHECK enum status lake_file_read(const struct lake_file *file, struct byte_range range,
                                      struct buffer *out, struct error *error);
MUST_CHECK enum status lake_file_read_whole(const struct lake_file *file, struct buffer *out,
                                            struct error *error);

/* A location split as a URI. A plain path has no scheme and no host. */
struct location {
    struct span scheme;
    struct span host;
    const char *path;
};

struct location location_split(const char *text);

/* What follows `folder` in an absolute location on this machine, or NULL. */
const char *location_below(const char *folder, struct location location);

static inline const char *lake_files_name_boundary(const struct lake_files *files)
{
    return files->reaches_out ? "the table's folder and outside SOURCE, which for a command is the "
                                "working directory"
                              : "the table's folder";
}

/* Explains that a recorded location lies past the boundary. */
MUST_CHECK static inline enum status lake_files_refuse(const struct lake_files *files,
                                                       const char *location, struct error *error)
{
    return FAIL(error, ERR_UNSUPPORTED, "%s: %.400s: the path leads outside %s", files->folder,
                location, lake_files_name_boundary(files));
}
