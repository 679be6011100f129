#include "dataset/folder/left_out.h"

#include <limits.h>
#include <stdio.h>

#include "dataset/listing.h"

/* Checksums and markers come last, so that they do not crowd out what may be missed. */
static int rank_of(const char *path)
{
    if (path[0] == '.' || strstr(path, "/."))
        return 2;
    return strcmp(path_last_name(path), "_SUCCESS") == 0;
}

static bool comes_before(const char *a, const char *b)
{
    int order = rank_of(a) - rank_of(b);
    return (order ? order : path_compare_naturally(a, b)) < 0;
}

enum status left_out_add(struct left_out *left_out, const char *folder, const char *name,
                         bool is_folder, struct arena *arena, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s%s", folder, *folder ? "/" : "", name, is_folder ? "/" : "");
    const size_t most = COUNT_OF(left_out->first);
    size_t at = MIN(left_out->files + left_out->folders, most);
    while (at > 0 && comes_before(path, left_out->first[at - 1]))
        at--;
    if (at < most) {
        const char *copy = arena_string(arena, span_of(path));
        if (!copy)
            return arena_error(arena, error);
        for (size_t i = most - 1; i > at; i--)
            left_out->first[i] = left_out->first[i - 1];
        left_out->first[at] = copy;
    }
    ++*(is_folder ? &left_out->folders : &left_out->files);
    return OK;
}

static void append_count(size_t count, const char *noun, struct buffer *out)
{
    if (count)
        buffer_printf(out, "%s%zu %s%s", out->size ? " and " : "", count, noun,
                      count == 1 ? "" : "s");
}

enum status left_out_describe(const struct left_out *left_out, struct arena *arena,
                              const char **line, struct error *error)
{
    size_t count = left_out->files + left_out->folders;
    *line = NULL;
    if (count == 0)
        return OK;
    struct buffer text = {0};
    append_count(left_out->files, "file", &text);
    append_count(left_out->folders, "folder", &text);
    for (size_t i = 0; i < MIN(count, COUNT_OF(left_out->first)); i++)
        buffer_printf(&text, "%s%s", i ? ", " : " left out: ", left_out->first[i]);
    if (count > COUNT_OF(left_out->first))
        buffer_append_text(&text, ", ...");
    if (!text.failed)
        *line = arena_string(arena, buffer_span(&text));
    buffer_release(&text);
    return *line ? OK : error_memory(error);
}
