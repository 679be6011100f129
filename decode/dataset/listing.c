#include "dataset/listing.h"

#include <errno.h>

#include "base/place.h"
#include "dataset/bounds.h"

enum status listing_next(DIR *stream, const char *folder, const struct dirent **entry,
                         struct error *error)
{
    do {
        errno = 0;
        *entry = readdir(stream);
    } while (*entry && (strcmp((*entry)->d_name, ".") == 0 || strcmp((*entry)->d_name, "..") == 0));
    return *entry || !errno ? OK : error_system(error, errno, "%s: cannot list", folder);
}

static enum status read_entries(DIR *stream, const char *folder, struct arena *arena,
                                struct buffer *entries, struct error *error)
{
    for (size_t count = 0; count <= MAX_DATASET_FILES; count++) {
        const struct dirent *found;
        TRY(listing_next(stream, folder, &found, error));
        if (!found)
            return buffer_check(entries, error);
        struct listing_entry entry = {arena_string(arena, span_of(found->d_name)), found->d_type};
        if (!entry.name)
            return arena_error(arena, error);
        buffer_append(entries, &entry, sizeof entry);
    }
    return fail_too_many_files(folder, error);
}

enum status listing_read(const char *folder, struct arena *arena, struct listing *listing,
                         struct error *error)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return error_system(error, errno, "%s: cannot list", folder);
    struct buffer entries = {0};
    enum status status = read_entries(stream, folder, arena, &entries, error);
    closedir(stream);
    listing->entries = (struct listing_entry *)arena_copy(arena, buffer_span(&entries)).data;
    listing->count = entries.size / sizeof *listing->entries;
    buffer_release(&entries);
    TRY(status);
    return listing->entries ? OK : arena_error(arena, error);
}

bool listing_has(struct listing listing, const char *name)
{
    for (size_t i = 0; i < listing.count; i++) {
        if (strcmp(listing.entries[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Moves past a run of digits, and returns it without its leading zeros. */
static struct span take_number(const char **text)
{
    while (**text == '0')
        ++*text;
    const char *first = *text;
    while (is_digit(**text))
        ++*text;
    return (struct span){(const uint8_t *)first, (size_t)(*text - first)};
}

int path_compare_naturally(const char *a, const char *b)
{
    const char *left = a;
    const char *right = b;
    while (*left || *right) {
        int order;
        if (is_digit(*left) && is_digit(*right)) {
            struct span x = take_number(&left);
            struct span y = take_number(&right);
            order = x.size == y.size ? span_compare(x, y) : (x.size < y.size ? -1 : 1);
        } else {
            order = (uint8_t)*left++ - (uint8_t)*right++;
        }
        if (order)
            return order;
    }
    return strcmp(a, b);
}

const char *path_last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_join(const char *folder, const char *name, struct arena *arena)
{
    size_t folder_size = strlen(folder);
    char *path = arena_alloc(arena, folder_size + strlen(name) + sizeof "/", 1);
    if (!path)
        return NULL;
    char *end = stpcpy(path, folder);
    if (folder_size && end[-1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

const char *path_below(const char *folder, const char *path)
{
    size_t size = strlen(folder);
    while (size && folder[size - 1] == '/')
        size--;
    if (strncmp(folder, path, size) != 0 || (path[size] && path[size] != '/'))
        return NULL;
    return path + size + strspn(path + size, "/");
}

enum status path_resolve(const char **path, bool in_real_folder, struct arena *arena,
                         struct file_facts *facts, struct error *error)
{
    struct place place;
    TRY(place_find(&(struct place_query){.path = *path, .in_real_folder = in_real_folder}, &place,
                   error));
    const char *real =
        strcmp(place.path, *path) == 0 ? *path : arena_string(arena, span_of(place.path));
    if (!real)
        return arena_error(arena, error);
    *path = real;
    *facts = place.facts;
    return OK;
}

bool error_is_absence(const struct error *error)
{
    return error->system_code == ENOENT || error->system_code == ENOTDIR ||
           error->system_code == ELOOP;
}

const char *name_after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

bool name_ends_with(const char *name, const char *suffix)
{
    size_t size = strlen(name);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(name + size - suffix_size, suffix) == 0;
}
