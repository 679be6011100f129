#include "dataset/lake/deleted_rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dataset/bounds.h"

#define WORD_BITS 64

struct deletion_filter {
    struct filter filter;
    const struct snapshot *snapshot;
    const struct data_file *file;
    uint64_t file_rows;
    struct digest id;
    struct cache_entry *rows; /* a struct row_set, from the first batch on */
};

enum status row_set_add(struct row_set *rows, uint64_t position, struct error *error)
{
    if (UNLIKELY(position >= rows->file_rows))
        return FAIL(error, ERR_CORRUPT,
                    "deletes position %" PRIu64 " of a data file with %" PRIu64 " rows", position,
                    rows->file_rows);
    size_t word = position / WORD_BITS;
    size_t needed = (word + 1) * sizeof(uint64_t);
    if (needed > rows->words.size) {
        if (position >= MAX_DELETED_POSITION)
            return FAIL(error, ERR_LIMIT, "deletes a row past the limit of %" PRIu64 " in one file",
                        MAX_DELETED_POSITION);
        size_t extra = needed - rows->words.size;
        uint8_t *room = buffer_reserve(&rows->words, extra);
        if (!room)
            return error_memory(error);
        memset(room, 0, extra);
        rows->words.size = needed;
    }
    ((uint64_t *)rows->words.data)[word] |= (uint64_t)1 << position % WORD_BITS;
    return OK;
}

static void free_row_set(void *data)
{
    struct row_set *rows = data;
    buffer_release(&rows->words);
    free(rows);
}

static enum status collect_rows(void *context, struct cache_value *value, struct error *error)
{
    const struct deletion_filter *filter = context;
    struct row_set *rows = calloc(1, sizeof *rows);
    if (!rows)
        return error_memory(error);
    rows->file_rows = filter->file_rows;
    for (const struct deletes_link *link = filter->file->deletes; link; link = link->next) {
        enum status status =
            link->deletes->collect(link->deletes, filter->snapshot, filter->file, rows, error);
        if (status != OK) {
            free_row_set(rows);
            return status;
        }
    }
    *value = (struct cache_value){rows, sizeof *rows + rows->words.capacity};
    return OK;
}

static const struct cache_type cached_row_set = {collect_rows, free_row_set};

static void clear_deleted(const struct row_set *rows, uint64_t first, size_t count, uint8_t *keep)
{
    size_t word_count = rows->words.size / sizeof(uint64_t);
    for (size_t word = first / WORD_BITS; word < word_count && word * WORD_BITS < first + count;
         word++) {
        for (uint64_t bits = load_u64(rows->words.data, word); bits; bits &= bits - 1) {
            /* A position before `first` wraps around, and so fails the test too. */
            uint64_t at = word * WORD_BITS + (uint64_t)__builtin_ctzll(bits) - first;
            if (at < count)
                keep[at] = 0;
        }
    }
}

static enum status apply(struct filter *base, struct scan *scan, uint64_t first, size_t count,
                         uint8_t *keep, struct error *error)
{
    (void)scan;
    struct deletion_filter *filter = CONTAINER_OF(base, struct deletion_filter, filter);
    if (!filter->rows)
        TRY(cache_get(filter->snapshot->cache,
                      (struct cache_key){&cached_row_set, .owner = filter->id}, filter,
                      &filter->rows, error));
    clear_deleted(cache_data(filter->rows), first, count, keep);
    return OK;
}

static void release(struct filter *base)
{
    cache_release(&CONTAINER_OF(base, struct deletion_filter, filter)->rows, CACHE_KEEP);
}

enum status part_drop_deleted_rows(struct part *part, const struct snapshot *snapshot,
                                   const struct data_file *file, struct error *error)
{
    if (!file->deletes)
        return OK;
    struct digest id = part->file->id;
    digest_add_text(&id, "deleted rows");
    digest_add_number(&id, (uint64_t)file->sequence);
    digest_add_digest(&id, file->location);
    for (const struct deletes_link *link = file->deletes; link; link = link->next)
        digest_add_digest(&id, link->deletes->id);

    struct deletion_filter *filter = ARENA_ARRAY(&part->arena, struct deletion_filter, 1);
    if (!filter)
        return arena_error(&part->arena, error);
    *filter = (struct deletion_filter){
        .filter = {.apply = apply, .release = release},
        .snapshot = snapshot,
        .file = file,
        .file_rows = part->file->footer.rows,
        .id = id,
    };
    part_add_filter(part, &filter->filter, id);
    return OK;
}
