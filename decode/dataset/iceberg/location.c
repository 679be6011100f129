#include "dataset/iceberg/location.h"

#include "base/place.h"

/* Moves past the next name of a path, and returns it. It is empty at the end. */
static struct span take_name(const char **path)
{
    struct span name;
    do {
        *path += strspn(*path, "/");
        name = (struct span){(const uint8_t *)*path, strcspn(*path, "/")};
        *path += name.size;
    } while (span_is(name, "."));
    return name;
}

/* The way from a folder to a path: so many folders up, and then down. */
struct route {
    size_t up;
    const char *down;
};

static struct route route_between(const char *folder, const char *path)
{
    struct route route = {0, path};
    for (struct span name; (name = take_name(&folder)).size;) {
        if (route.up == 0 && span_equal(name, take_name(&path)))
            route.down = path;
        else
            route.up++;
    }
    route.down += strspn(route.down, "/");
    return route;
}

/* Engines differ in the scheme (s3, s3a) and in whether they spell out a default host. */
static bool route_from_recorded(const struct snapshot *snapshot, struct location file,
                                struct route *route)
{
    if (!*snapshot->location)
        return false;
    struct location table = location_split(snapshot->location);
    *route = route_between(table.path, file.path);
    bool table_is_absolute = table.scheme.size || table.path[0] == '/';
    if (table_is_absolute != (file.path[0] == '/'))
        return false;
    return !table.host.size || !file.host.size || span_equal(table.host, file.host);
}

/* NULL if the file is neither in the table's recorded folder nor in its present one. */
static const char *name_in_table(const struct snapshot *snapshot, struct location file)
{
    struct route route;
    return route_from_recorded(snapshot, file, &route) && route.up == 0
               ? route.down
               : location_below(snapshot->files.folder, file);
}

static bool is_still_there(const struct lake_files *files, struct location file)
{
    struct place place;
    struct error ignored;
    return location_below(files->boundary, file) &&
           place_find(&(struct place_query){.path = file.path}, &place, &ignored) == OK;
}

enum status location_find_file(struct lake_reader *reader, const char *location,
                               const struct lake_file **file, struct error *error)
{
    struct lake_files *files = &reader->snapshot->files;
    struct location split = location_split(location);
    const char *name = name_in_table(reader->snapshot, split);
    if (name)
        return lake_files_find(files, name, file, error);

    struct route route;
    if (is_still_there(files, split))
        route = route_between(files->folder, split.path);
    else if (!route_from_recorded(reader->snapshot, split, &route))
        return lake_files_refuse(files, location, error);
    if (route.up > route_between(files->folder, files->boundary).up)
        return lake_files_refuse(files, location, error);

    struct buffer path = {0};
    for (size_t i = 0; i < route.up; i++)
        buffer_append_text(&path, "../");
    buffer_append_text(&path, route.down);
    name = buffer_string(&path);
    enum status status = name ? lake_files_find(files, name, file, error) : error_memory(error);
    buffer_release(&path);
    return status;
}

struct digest location_identify(const struct snapshot *snapshot, const char *location)
{
    struct location split = location_split(location);
    const char *path = name_in_table(snapshot, split);
    struct digest id = {.low = path != NULL};
    if (!path)
        path = split.path;
    for (struct span name; (name = take_name(&path)).size;)
        digest_add_span(&id, name);
    return id;
}
