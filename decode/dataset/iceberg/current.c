/*
 * Besides one table's history, metadata/ may hold the files of commits that failed, and those of a
 * table that was dropped. The file that was written last is taken if all others are plainly older.
 */
#include "dataset/iceberg/current.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/recognize.h"

#define NO_NUMBER (-1)
#define NO_TIME INT64_MIN

enum metadata_naming {
    NAMED_BY_FOLDER,  /* v7.metadata.json: creating the file is the commit */
    NAMED_BY_CATALOG, /* 00007-UUID.metadata.json: it counts once a catalog points at it */
    NAMED_FREELY,
};

struct metadata_candidate {
    const char *name;
    enum metadata_naming naming;
    int64_t number;
    bool is_hinted;

    bool is_read; /* the rest is from its contents */
    struct digest table;
    int64_t written_ms;
    int64_t parent_ms; /* of the file that it followed, or NO_TIME */
    int64_t oldest_ms; /* of the first file that it knows of */
    int64_t snapshot;
    bool made_snapshot; /* its commit made that snapshot */
};

struct metadata_search {
    struct lake_reader *reader;
    struct metadata_candidate *candidates; /* by naming, and then by falling number */
    size_t count;
    struct digest_map replaced; /* what the metadata-logs list, by name and by time */
};

static int64_t leading_number(const char *text, const char *terminators)
{
    size_t digits = strspn(text, DIGITS);
    return digits && strchr(terminators, text[digits]) ? strtoll(text, NULL, 10) : NO_NUMBER;
}

static bool is_named_by(const char *name, const char *hint)
{
    const char *rest = *hint ? name_after(name, hint) : NULL;
    return rest &&
           (!*rest || strcmp(rest, ".gz.metadata.json") == 0 || name_after(rest, ".metadata.json"));
}

static struct metadata_candidate candidate_of(const char *name, const char *hint)
{
    const char *digits = name + (name[0] == 'v');
    struct metadata_candidate candidate = {
        .name = name,
        .number = recognize_uuid(name) ? NO_NUMBER : leading_number(digits, "-."),
        .is_hinted = is_named_by(name, hint) || is_named_by(digits, hint),
    };
    if (candidate.number == NO_NUMBER)
        candidate.naming = NAMED_FREELY;
    else if (digits == name || leading_number(digits, ".") == NO_NUMBER)
        candidate.naming = NAMED_BY_CATALOG;
    return candidate;
}

static int compare_candidates(const void *left, const void *right)
{
    const struct metadata_candidate *a = left;
    const struct metadata_candidate *b = right;
    if (a->naming != b->naming)
        return a->naming < b->naming ? -1 : 1;
    if (a->number != b->number)
        return a->number > b->number ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Gives "" if there is no hint. */
static enum status read_hint(struct lake_reader *reader, const char **hint, struct error *error)
{
    const struct lake_file *file;
    *hint = "";
    if (!listing_has(reader->log, ICEBERG_VERSION_HINT))
        return OK;
    /* Writers delete the hint before they replace it. */
    if (lake_files_read(&reader->snapshot->files, ICEBERG_LOG_FOLDER "/" ICEBERG_VERSION_HINT,
                        &file, &reader->bytes, error) != OK)
        return error->status == ERR_CORRUPT || error->status == ERR_CHANGED ? OK : error->status;
    char *text = arena_string(&reader->scratch, buffer_span(&reader->bytes));
    if (!text)
        return arena_error(&reader->scratch, error);
    text[strcspn(text, " \t\r\n")] = '\0';
    *hint = path_last_name(text);
    return OK;
}

static enum status list_candidates(struct metadata_search *search, struct error *error)
{
    struct lake_reader *reader = search->reader;
    const char *hint;
    TRY(read_hint(reader, &hint, error));
    struct metadata_candidate *list =
        ARENA_ARRAY(&reader->scratch, struct metadata_candidate, reader->log.count + 1);
    if (!list)
        return arena_error(&reader->scratch, error);
    size_t count = 0;
    for (size_t i = 0; i < reader->log.count; i++) {
        if (recognize_metadata_name(reader->log.entries[i].name))
            list[1 + count++] = candidate_of(reader->log.entries[i].name, hint);
    }
    if (count == 0)
        return FAIL(error, ERR_CHANGED, "%s: the metadata files have gone", reader->log_path);
    qsort(list + 1, count, sizeof *list, compare_candidates);

    /* A hint that is ahead names a file that is either newer than the listing, or lost. */
    int64_t hinted = leading_number(hint, "");
    bool is_ahead = list[count].naming == NAMED_BY_FOLDER && hinted > list[1].number;
    if (is_ahead) {
        const char *name = arena_printf(&reader->scratch, "v%" PRId64 ".metadata.json", hinted);
        if (!name)
            return arena_error(&reader->scratch, error);
        list[0] = candidate_of(name, hint);
    }
    search->candidates = list + !is_ahead;
    search->count = count + is_ahead;
    return OK;
}

static struct digest time_key(struct digest table, int64_t time)
{
    digest_add_number(&table, (uint64_t)time);
    return table;
}

/* A file that was copied or renamed is still known by its time. */
static enum status note_log(struct metadata_search *search, struct metadata_candidate *candidate,
                            const json_t *log, struct error *error)
{
    struct arena *arena = &search->reader->scratch;
    for (size_t i = 0; i < json_array_size(log); i++) {
        const char *path = log_json_text(json_array_get(log, i), "metadata-file");
        int64_t time = log_json_integer(json_array_get(log, i), "timestamp-ms", NO_TIME);
        if (time == NO_TIME || !path)
            continue;
        candidate->parent_ms = time;
        candidate->oldest_ms = MIN(candidate->oldest_ms, time);
        const char *name = path_last_name(path);
        if ((strcmp(name, candidate->name) != 0 &&
             !digest_map_insert(&search->replaced, digest_key(0, span_of(name)), 0, arena)) ||
            (time < candidate->written_ms &&
             !digest_map_insert(&search->replaced, time_key(candidate->table, time), 0, arena)))
            return arena_error(arena, error);
    }
    return OK;
}

static enum status read_candidate(struct metadata_search *search,
                                  struct metadata_candidate *candidate, struct metadata *metadata,
                                  struct error *error)
{
    TRY(metadata_read(search->reader, candidate->name, metadata, error));
    const json_t *root = metadata->root;
    candidate->is_read = true;
    candidate->table = digest_key(0, json_span(json_object_get(root, "table-uuid")));
    candidate->written_ms = candidate->oldest_ms = log_json_integer(root, "last-updated-ms", 0);
    candidate->parent_ms = NO_TIME;
    TRY(note_log(search, candidate, json_object_get(root, "metadata-log"), error));
    candidate->snapshot = metadata_current_snapshot(root);
    const json_t *snapshot = metadata_find(root, "snapshots", "snapshot-id", candidate->snapshot);
    candidate->made_snapshot =
        log_json_integer(snapshot, "timestamp-ms", NO_TIME) > candidate->parent_ms;
    return OK;
}

/* A damaged or vanished file does not matter if its own name says that it is not the newest. */
static enum status try_candidate(struct metadata_search *search,
                                 struct metadata_candidate *candidate, struct error *error)
{
    struct metadata metadata = {0};
    enum status status = read_candidate(search, candidate, &metadata, error);
    json_decref(metadata.root);
    if (status != ERR_CORRUPT && status != ERR_CHANGED)
        return status;
    const struct metadata_candidate *highest = search->candidates;
    while (highest->naming != candidate->naming)
        highest++;
    return candidate->number < highest->number ? OK : status;
}

/* A table that is created again uses the same names if they have nothing but a number. */
static bool is_replaced(const struct metadata_search *search,
                        const struct metadata_candidate *candidate)
{
    const struct digest_map *replaced = &search->replaced;
    return (candidate->naming != NAMED_BY_FOLDER &&
            digest_map_find(replaced, digest_key(0, span_of(candidate->name)))) ||
           (candidate->is_read &&
            digest_map_find(replaced, time_key(candidate->table, candidate->written_ms)));
}

static bool may_be_current(const struct metadata_search *search,
                           const struct metadata_candidate *candidate)
{
    return candidate->is_read && !is_replaced(search, candidate);
}

/* The usual case, which takes two files to show however long the history is. */
static enum status is_one_sequence(struct metadata_search *search, bool *found, struct error *error)
{
    const struct metadata_candidate *first = search->candidates;
    struct metadata_candidate *last = search->candidates + search->count - 1;
    *found = last == first || (last->naming == first->naming && first->naming != NAMED_FREELY);
    for (const struct metadata_candidate *at = first; *found && at < last; at++)
        *found = at[0].number != at[1].number;
    if (!*found || last == first)
        return OK;
    TRY(try_candidate(search, last, error));
    *found = last->is_read && digest_equal(last->table, first->table) &&
             last->written_ms <= first->written_ms;
    return OK;
}

/* Whether `other` is plainly older than `latest`, whose contents are `root`. */
static bool is_outdated(const struct metadata_candidate *other,
                        const struct metadata_candidate *latest, const json_t *root)
{
    if (!digest_equal(other->table, latest->table))
        return other->written_ms < latest->oldest_ms;
    bool by_number = other->naming == latest->naming && other->naming != NAMED_FREELY;
    if (by_number && other->number != latest->number)
        return other->number < latest->number;
    if (other->written_ms == latest->written_ms)
        return other->snapshot == latest->snapshot && !other->is_hinted;

    /* Of two commits on the same parent only one succeeded, and it need not be the later. */
    bool are_rivals = by_number || (other->is_hinted && other->naming == NAMED_FREELY) ||
                      (other->parent_ms != NO_TIME && other->parent_ms >= latest->parent_ms);
    return !are_rivals || (other->made_snapshot &&
                           metadata_find(root, "snapshots", "snapshot-id", other->snapshot));
}

static struct metadata_candidate find_latest(const struct metadata_search *search)
{
    const struct metadata_candidate *candidates = search->candidates;
    struct metadata_candidate latest = candidates[0];
    bool found = false;
    for (size_t i = 0; i < search->count; i++) {
        if (may_be_current(search, &candidates[i]) &&
            (!found || candidates[i].written_ms > latest.written_ms)) {
            latest = candidates[i];
            found = true;
        }
    }
    for (size_t i = 0; i < search->count; i++) {
        if (candidates[i].is_read && digest_equal(candidates[i].table, latest.table))
            latest.oldest_ms = MIN(latest.oldest_ms, candidates[i].oldest_ms);
    }
    return latest;
}

/* A hint may lag, so it only decides between files that may both be live. */
static enum status choose_among_all(struct metadata_search *search, struct metadata *metadata,
                                    struct error *error)
{
    for (size_t i = 0; i < search->count; i++) {
        struct metadata_candidate *candidate = &search->candidates[i];
        if (!candidate->is_read && !is_replaced(search, candidate))
            TRY(try_candidate(search, candidate, error));
    }
    struct metadata_candidate latest = find_latest(search);
    TRY(metadata_read(search->reader, latest.name, metadata, error));

    const struct metadata_candidate *rival = NULL;
    for (size_t i = 0; i < search->count && !latest.is_hinted; i++) {
        const struct metadata_candidate *other = &search->candidates[i];
        if (other->name == latest.name || !may_be_current(search, other) ||
            is_outdated(other, &latest, metadata->root))
            continue;
        if (other->is_hinted)
            return metadata_read(search->reader, other->name, metadata, error);
        rival = other;
    }
    if (!rival)
        return OK;
    return FAIL(error, ERR_UNSUPPORTED,
                "%s: %s and %s are tied for newest, and only the Iceberg table's catalog knows "
                "which counts; read _versions/NAME/ with the right file's name",
                search->reader->log_path, latest.name, rival->name);
}

enum status current_metadata_read(struct lake_reader *reader, struct metadata *metadata,
                                  struct error *error)
{
    struct metadata_search search = {.reader = reader};
    bool is_settled;
    TRY(list_candidates(&search, error));
    TRY(read_candidate(&search, search.candidates, metadata, error));
    TRY(is_one_sequence(&search, &is_settled, error));
    metadata->is_guess = search.candidates[search.count - 1].naming != NAMED_BY_FOLDER;
    return is_settled ? OK : choose_among_all(&search, metadata, error);
}

/* What cannot be listed holds none. */
static enum status find_highest_number(const char *folder, const char *name, struct arena *arena,
                                       int64_t *number, struct error *error)
{
    struct listing listing;
    const char *path = path_join(folder, name, arena);
    *number = NO_NUMBER;
    if (!path)
        return arena_error(arena, error);
    struct file_facts facts;
    if (path_resolve(&path, true, arena, &facts, error) != OK ||
        listing_read(path, arena, &listing, error) != OK)
        return error_is_absence(error) || status_breaks_table(error->status) ? OK : error->status;
    for (size_t i = 0; i < listing.count; i++) {
        if (recognize_metadata_name(listing.entries[i].name))
            *number = MAX(*number, candidate_of(listing.entries[i].name, "").number);
    }
    return OK;
}

/* The commit that sets write.metadata.path goes there already, so metadata/ has no trace of it. */
static enum status check_subfolders(const char *folder, struct arena *arena, struct error *error)
{
    struct listing listing;
    if (listing_read(folder, arena, &listing, error) != OK)
        return error->status == ERR_DENIED ? OK : error->status;
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.entries[i].name;
        if (listing.entries[i].type == DT_REG || recognize_partition_name(name) ||
            strcmp(name, "data") == 0 || strcmp(name, ICEBERG_LOG_FOLDER) == 0)
            continue;
        int64_t theirs;
        int64_t ours = NO_NUMBER;
        TRY(find_highest_number(folder, name, arena, &theirs, error));
        if (theirs != NO_NUMBER)
            TRY(find_highest_number(folder, ICEBERG_LOG_FOLDER, arena, &ours, error));
        if (theirs > ours)
            return FAIL(
                error, ERR_UNSUPPORTED,
                "%s: the Iceberg table's newest metadata is in %s/, and only " ICEBERG_LOG_FOLDER
                "/ is supported",
                folder, name);
    }
    return OK;
}

enum status current_metadata_check_place(const char *folder, struct error *error)
{
    struct arena arena = {0};
    enum status status = check_subfolders(folder, &arena, error);
    arena_release(&arena);
    return status;
}
