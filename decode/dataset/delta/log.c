#include "dataset/delta/log.h"

#include <stdlib.h>

#define VERSION_DIGITS 20
#define PART_DIGITS 10
#define UUID_CHARACTERS 36

static bool take_text(const char **at, const char *text)
{
    const char *rest = name_after(*at, text);
    *at = rest ? rest : *at;
    return rest != NULL;
}

static bool take_number(const char **at, size_t digits, int64_t *number)
{
    if (strspn(*at, DIGITS) != digits)
        return false;
    *number = strtoll(*at, NULL, 10);
    *at += digits;
    return *number < INT64_MAX;
}

/* `rest` follows ".checkpoint.". Returns 0 if it does not name a checkpoint's file. */
static int64_t count_parts(const char *rest)
{
    if (strcmp(rest, "parquet") == 0)
        return 1;
    if (strspn(rest, "0123456789abcdefABCDEF-") == UUID_CHARACTERS) {
        rest += UUID_CHARACTERS;
        return strcmp(rest, ".json") == 0 || strcmp(rest, ".parquet") == 0;
    }
    int64_t part;
    int64_t parts;
    bool is_part = take_number(&rest, PART_DIGITS, &part) && take_text(&rest, ".") &&
                   take_number(&rest, PART_DIGITS, &parts) && strcmp(rest, ".parquet") == 0;
    return is_part && part >= 1 && part <= parts ? parts : 0;
}

static bool parse_name(const char *name, struct log_file *file)
{
    *file = (struct log_file){.name = name};
    if (!take_number(&name, VERSION_DIGITS, &file->version))
        return false;
    if (!take_text(&name, ".checkpoint."))
        return strcmp(name, ".json") == 0;
    file->parts = count_parts(name);
    return file->parts > 0;
}

bool delta_log_is_commit(const char *name)
{
    struct log_file file;
    return parse_name(name, &file) && file.parts == 0;
}

int64_t delta_log_checksum(struct listing listing, int64_t version)
{
    int64_t newest = DELTA_NO_VERSION;
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i].name;
        int64_t found;
        if (take_number(&name, VERSION_DIGITS, &found) && strcmp(name, ".crc") == 0 &&
            found <= version)
            newest = MAX(newest, found);
    }
    return newest;
}

static int compare_files(const void *left, const void *right)
{
    const struct log_file *a = left;
    const struct log_file *b = right;
    if (a->version != b->version)
        return a->version < b->version ? -1 : 1;
    if (a->parts != b->parts)
        return a->parts < b->parts ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Names are distinct, so a checkpoint with as many files as parts has every part. */
static bool starts_checkpoint(const struct delta_log *log, size_t index)
{
    const struct log_file *first = &log->files[index];
    if (first->parts == 0 || (size_t)first->parts > log->count - index)
        return false;
    const struct log_file *last = first + first->parts - 1;
    return last->version == first->version && last->parts == first->parts;
}

enum status delta_log_scan(struct listing listing, struct arena *arena, struct delta_log *log,
                           struct error *error)
{
    *log = (struct delta_log){.files = ARENA_ARRAY(arena, struct log_file, listing.count)};
    if (!log->files)
        return arena_error(arena, error);
    for (size_t i = 0; i < listing.count; i++)
        log->count += parse_name(listing.entries[i].name, &log->files[log->count]);
    qsort(log->files, log->count, sizeof *log->files, compare_files);

    log->newest = log->count ? log->files[log->count - 1].version : DELTA_NO_VERSION;
    size_t first = 0;
    while (first < log->count && log->files[first].version != 0 && !starts_checkpoint(log, first))
        first++;
    log->oldest = first < log->count ? log->files[first].version : log->newest + 1;
    return OK;
}

const struct log_file *delta_log_checkpoint(const struct delta_log *log, int64_t version)
{
    for (size_t i = log->count; i-- > 0;) {
        if (log->files[i].version <= version && starts_checkpoint(log, i))
            return &log->files[i];
    }
    return NULL;
}
