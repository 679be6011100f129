#include <ftw.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz.h"
#include "table/file_table.h"
#include "text/renderer.h"

/* A few bytes may hold billions of rows, so only the first are read. */
#define MOST_PARTS 8
#define MOST_ROWS 3000
#define MOST_STEPS 40
#define FOLDER_DESCRIPTORS 16

static const struct {
    const char *name;
    fuzz_fn *run;
} targets[] = {
    {"arrow", fuzz_arrow},     {"avro", fuzz_avro},       {"bson", fuzz_bson},
    {"file", fuzz_file},       {"footer", fuzz_footer},   {"index", fuzz_index},
    {"lake", fuzz_lake},       {"literal", fuzz_literal}, {"page", fuzz_page},
    {"pair", fuzz_pair},       {"path", fuzz_path},       {"period", fuzz_period},
    {"variant", fuzz_variant}, {"vector", fuzz_vector},   {"wkb", fuzz_wkb},
    {"zone", fuzz_zone},
};

fuzz_fn *fuzz_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    }
    fputs("Name one of these targets:\n", stderr);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        fprintf(stderr, "    %s\n", targets[i].name);
    exit(EXIT_FAILURE);
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: required: %s\n", file, line, condition);
    abort();
}

struct span fuzz_take_until(struct cursor *in, const char *separator)
{
    const uint8_t *end = in->left ? memmem(in->at, in->left, separator, strlen(separator)) : NULL;
    if (!end)
        return cursor_rest(in);
    struct span taken = cursor_take(in, (size_t)(end - in->at));
    cursor_take(in, strlen(separator));
    return taken;
}

struct span fuzz_copy(struct arena *arena, struct span bytes)
{
    struct span copy = arena_copy(arena, bytes);
    REQUIRE(copy.data);
    return copy;
}

void fuzz_check_text(struct span text)
{
    if (text.size == 0)
        return;
    REQUIRE(!memchr(text.data, '\0', text.size));
    json_t *valid_utf8 = json_stringn((const char *)text.data, text.size);
    REQUIRE(valid_utf8);
    json_decref(valid_utf8);
}

static char scratch[PATH_MAX];

static int remove_below(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind;
    return place->level ? remove(path) : 0;
}

static void remove_scratch(void)
{
    remove(fuzz_empty_folder());
}

const char *fuzz_empty_folder(void)
{
    if (!scratch[0]) {
        const char *parent = getenv("TMPDIR");
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s/parquetfs-fuzz-XXXXXX", parent ? parent : P_tmpdir);
        REQUIRE(mkdtemp(name) && realpath(name, scratch) && atexit(remove_scratch) == 0);
    }
    REQUIRE(nftw(scratch, remove_below, FOLDER_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) == 0);
    return scratch;
}

bool fuzz_write(const char *folder, struct span name, struct span contents)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.*s", folder, SPAN_PRINT(name));
    char *below = path + strlen(folder);
    if (strstr(below, ".."))
        return false;
    for (char *slash = below; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "wx");
    if (!file)
        return false;
    REQUIRE(fwrite(contents.data, 1, contents.size, file) == contents.size && fclose(file) == 0);
    return true;
}

struct table *fuzz_file_table(struct cache *cache, struct span contents)
{
    const char *folder = fuzz_empty_folder();
    char path[PATH_MAX];
    struct file_facts facts;
    struct error error;
    struct table *table;
    REQUIRE(snprintf(path, sizeof path, "%s/t.parquet", folder) < PATH_MAX);
    REQUIRE(fuzz_write(folder, SPAN_LITERAL("t.parquet"), contents) && file_facts_at(path, &facts));
    REQUIRE(file_table_new(cache, path, &facts, &table, &error) == OK);
    return table;
}

/* Measures, or with `out` writes, rows [row, end). False if they were not all read. */
static bool render(struct renderer *renderer, uint64_t row, uint64_t end, struct buffer *out)
{
    struct error error;
    renderer_clear(renderer);
    for (unsigned steps = 0; row < end; steps++) {
        if (steps == MOST_STEPS || renderer->totals.bytes > 16 * MIB ||
            renderer_step(renderer, &row, end, out, &error) != OK)
            return false;
    }
    return true;
}

static void read_part(struct renderer *renderer)
{
    const uint64_t first = renderer->part.first_row;
    const uint64_t end = MIN(renderer->part.end_row, first + MOST_ROWS);
    struct buffer all = {0};
    struct buffer later = {0};
    if (render(renderer, first, end, &all)) {
        fuzz_check_text(buffer_span(&all));
        if (render(renderer, first, end, NULL))
            REQUIRE(renderer->totals.bytes == all.size);
    }
    /* Seeking trusts page headers that reading straight through does not, so it may differ. */
    if (render(renderer, first + (end - first) / 2, end, &later))
        REQUIRE(renderer->totals.bytes == later.size);
    buffer_release(&all);
    buffer_release(&later);
}

void fuzz_read_table(struct table *table)
{
    static const struct dialect *const dialects[] = {&dialect_csv, &dialect_jsonl};
    struct error error;
    if (table_prepare(table, &error) != OK)
        return;
    for (size_t d = 0; d < COUNT_OF(dialects); d++) {
        struct style *style;
        REQUIRE(style_new(dialects[d], &(struct text_options){0}, &style, &error) == OK);
        for (size_t i = 0; i < MIN(table->part_count, MOST_PARTS); i++) {
            struct renderer *renderer;
            if (renderer_new(table, i, style, &renderer, &error) != OK)
                continue;
            read_part(renderer);
            renderer_free(renderer);
        }
        style_free(style);
    }
}
