#include "parquet/column.h"

#include <inttypes.h>

#include "parquet/levels.h"
#include "value/vector_kernel.h"

/* A dictionary's text is kept if it is this small and each entry is used this often. */
#define SHARED_DICTIONARY_BYTES (4 * MIB)
#define SHARED_DICTIONARY_USES 4
#define SHARED_DICTIONARY_ROWS 4096

/* The part of a batch that lies in one page. */
struct segment {
    struct segment *next;
    const struct page *page;
    size_t level_count;
    size_t value_count;
    struct column_position start;
};

struct passed_page {
    struct cache_entry *entry;
    struct seek_point place;
};

static const struct loaded_page *loaded(const struct cache_entry *entry)
{
    return cache_data(entry);
}

static enum status fail_levels(struct error *error)
{
    return FAIL(error, ERR_CORRUPT, "a page has fewer levels or dictionary indices than values");
}

void column_reader_init(struct column_reader *reader, struct page_loader *loader, uint32_t leaf)
{
    *reader = (struct column_reader){
        .pages = {.loader = loader, .leaf = &loader->file->footer.leaves[leaf]}, .leaf = leaf};
}

static void release_passed(struct column_reader *reader)
{
    struct passed_page *passed = (struct passed_page *)reader->passed.data;
    for (size_t i = 0; i < reader->passed.size / sizeof *passed; i++)
        chunk_leave_page(&reader->pages, passed[i].place, &passed[i].entry);
    reader->passed.size = 0;
}

void column_reader_pause(struct column_reader *reader)
{
    if (!reader->active)
        return;
    release_passed(reader);
    chunk_leave_page(&reader->pages, reader->position.page, &reader->page);
    chunk_leave_dictionary(&reader->pages, &reader->dictionary);
    reader->active = false;
}

void column_reader_release(struct column_reader *reader)
{
    column_reader_pause(reader);
    buffer_release(&reader->passed);
    reader->pages.group = NULL;
}

size_t column_reader_pinned(const struct column_reader *reader)
{
    return (reader->page ? loaded(reader->page)->memory : 0) +
           (reader->dictionary ? loaded(reader->dictionary)->memory : 0);
}

uint64_t column_rows_in_page(const struct column_reader *reader, size_t group, uint64_t row)
{
    if (!reader->page || reader->pages.group != &reader->pages.loader->file->footer.groups[group])
        return UINT64_MAX;
    uint64_t end = reader->position.page.rows + loaded(reader->page)->page->row_starts;
    return row < end ? end - row : UINT64_MAX;
}

static enum status enter_group(struct column_reader *reader, size_t index, struct error *error)
{
    const struct parquet_file *file = reader->pages.loader->file;
    const struct row_group *group = &file->footer.groups[index];
    if (reader->pages.group == group) {
        reader->active = true;
        return OK;
    }

    const struct chunk *chunk = &group->chunks[reader->leaf];
    if (chunk->unreadable)
        return FAIL(error, ERR_UNSUPPORTED, "%s", chunk->unreadable);
    column_reader_pause(reader);
    reader->active = true;
    reader->pages.group = group;
    reader->pages.chunk = chunk;
    reader->pages.unshared = false;
    reader->pages.number = parquet_file_chunk(file, index, reader->leaf);
    reader->position = (struct column_position){.page = chunk_start(&reader->pages)};
    reader->dictionary_id = (struct digest){0};
    return OK;
}

static enum status pin_dictionary(struct column_reader *reader, struct error *error)
{
    if (reader->dictionary)
        return OK;
    TRY(chunk_dictionary(&reader->pages, &reader->dictionary, error));
    if (!reader->dictionary)
        return OK;

    const struct loaded_page *dictionary = loaded(reader->dictionary);
    uint64_t uses = reader->pages.chunk->value_count;
    if (uses >= SHARED_DICTIONARY_ROWS && dictionary->memory <= SHARED_DICTIONARY_BYTES &&
        uses / SHARED_DICTIONARY_USES >= dictionary->page->value_count) {
        reader->dictionary_id = reader->pages.loader->file->id;
        digest_add_number(&reader->dictionary_id, reader->pages.number);
    }
    return OK;
}

enum status column_read_dictionary(struct column_reader *reader, size_t group, struct error *error)
{
    TRY(enter_group(reader, group, error));
    return pin_dictionary(reader, error);
}

/* How many levels lie before the start of row `rows` from here, or else to the end of the page. */
static enum status measure_rows(const struct column_reader *reader, size_t rows, size_t *levels,
                                size_t *started, struct error *error)
{
    const struct page *page = loaded(reader->page)->page;
    const struct column_position *at = &reader->position;
    *started = MIN(rows, page->row_starts - at->rows);
    if (rows >= page->row_starts - at->rows)
        *levels = page->level_count - at->levels;
    else if (!reader->pages.leaf->max_repetition)
        *levels = rows;
    else if (!levels_before_row(&page->repetition, at->repetition, page->level_count - at->levels,
                                rows, levels))
        return fail_levels(error);
    return OK;
}

static enum status skip_rows(struct column_reader *reader, size_t rows, struct error *error)
{
    const struct page *page = loaded(reader->page)->page;
    const struct leaf *leaf = reader->pages.leaf;
    struct column_position *at = &reader->position;
    size_t levels, started;
    TRY(measure_rows(reader, rows, &levels, &started, error));

    size_t values = levels;
    if (page->value_count < page->level_count) {
        values = 0;
        if (!rle_count(&page->definition, &at->definition, levels, leaf->max_definition, &values))
            return fail_levels(error);
    }
    if ((leaf->max_repetition && !rle_skip(&page->repetition, &at->repetition, levels)) ||
        (page->uses_dictionary && !rle_skip(&page->indices, &at->indices, values)))
        return fail_levels(error);
    at->levels += (uint32_t)levels;
    at->values += (uint32_t)values;
    at->rows += (uint32_t)started;
    return OK;
}

/* Leaves the reader at the first level of `row`, with its page pinned. */
static enum status seek(struct column_reader *reader, uint64_t row, struct error *error)
{
    struct column_position *at = &reader->position;
    struct seek_point place = row < at->page.rows ? chunk_start(&reader->pages) : at->page;
    if (!reader->page || row < at->page.rows ||
        row - at->page.rows >= loaded(reader->page)->page->row_starts) {
        chunk_leave_page(&reader->pages, at->page, &reader->page);
        TRY(chunk_find_row(&reader->pages, row, &place, &reader->page, error));
    }
    if (place.offset != at->page.offset || row - place.rows < at->rows)
        *at = (struct column_position){.page = place};

    /* A page may open with the rest of an earlier row; the first page of a chunk may not. */
    size_t rows = row - place.rows - at->rows;
    if (rows || (at->levels == 0 && reader->pages.leaf->max_repetition))
        TRY(skip_rows(reader, rows, error));
    if (row == 0 && place.levels + at->levels > 0)
        return FAIL(error, ERR_CORRUPT, "the first value continues a row that never started");
    return OK;
}

static enum status turn_page(struct column_reader *reader, struct error *error)
{
    struct seek_point place = chunk_place_after(reader->position.page, loaded(reader->page));
    const struct passed_page passed = {reader->page, reader->position.page};
    buffer_append(&reader->passed, &passed, sizeof passed);
    TRY(buffer_check(&reader->passed, error));
    reader->page = NULL;
    TRY(chunk_next_page(&reader->pages, &place, &reader->page, error));
    reader->position = (struct column_position){.page = place};
    return OK;
}

/* Pins the pages that hold `rows` rows, and leaves the reader where the last segment starts. */
static enum status find_segments(struct column_reader *reader, size_t rows, struct arena *arena,
                                 struct segment *segment, struct error *error)
{
    for (bool first = true;; first = false) {
        struct column_position *at = &reader->position;
        const struct page *page = loaded(reader->page)->page;
        size_t started;
        *segment = (struct segment){.page = page, .start = *at};
        TRY(measure_rows(reader, rows, &segment->level_count, &started, error));
        rows -= started;
        at->rows += (uint32_t)started;
        at->levels += (uint32_t)segment->level_count;

        bool row_may_go_on = reader->pages.leaf->max_repetition &&
                             at->levels == page->level_count &&
                             at->page.levels + at->levels < reader->pages.chunk->value_count;
        if (!rows && !row_may_go_on)
            return OK;
        /* Any batch may straddle two pages; one that swallows many should be smaller. */
        if ((!first && !arena_charge(arena, page->memory)) ||
            !(segment->next = ARENA_ARRAY(arena, struct segment, 1)))
            return arena_error(arena, error);
        segment = segment->next;
        TRY(turn_page(reader, error));
    }
}

/* Each segment's `start` moves on as it is read, here and in read_values(). */
static enum status read_levels(const struct leaf *leaf, struct segment *segments,
                               struct arena *arena, struct column_batch *batch, struct error *error)
{
    bool has_nulls = false;
    for (const struct segment *segment = segments; segment; segment = segment->next) {
        batch->level_count += segment->level_count;
        has_nulls |= segment->page->value_count < segment->page->level_count;
    }
    size_t room = batch->level_count + SLACK;
    uint8_t *definition = has_nulls ? arena_alloc(arena, room, 1) : NULL;
    uint8_t *repetition = leaf->max_repetition ? arena_alloc(arena, room, 1) : NULL;
    if ((has_nulls && !definition) || (leaf->max_repetition && !repetition))
        return arena_error(arena, error);

    size_t done = 0;
    for (struct segment *segment = segments; segment; segment = segment->next) {
        const struct page *page = segment->page;
        size_t count = segment->value_count = segment->level_count;
        if (repetition &&
            !rle_read_u8(&page->repetition, &segment->start.repetition, count, repetition + done))
            return fail_levels(error);
        if (page->value_count < page->level_count) {
            if (!rle_read_u8(&page->definition, &segment->start.definition, count,
                             definition + done))
                return fail_levels(error);
            segment->value_count =
                levels_count_from(definition + done, count, leaf->max_definition);
        } else if (definition) {
            memset(definition + done, leaf->max_definition, count);
        }
        done += count;
        batch->value_count += segment->value_count;
    }
    batch->definition = batch->value_count < batch->level_count ? definition : NULL;
    batch->repetition = repetition;
    return OK;
}

static enum status read_indices(struct column_reader *reader, struct segment *segment,
                                uint32_t *indices, struct error *error)
{
    TRY(pin_dictionary(reader, error));
    if (!reader->dictionary)
        return FAIL(error, ERR_CORRUPT, "a page uses a dictionary, but the chunk has none");
    if (!rle_read_u32(&segment->page->indices, &segment->start.indices, segment->value_count,
                      indices))
        return fail_levels(error);

    uint32_t entries = loaded(reader->dictionary)->page->value_count;
    uint32_t largest = KERNEL(vector_kernels)->largest(indices, segment->value_count);
    if (largest >= entries)
        return FAIL(error, ERR_CORRUPT,
                    "index %" PRIu32 " into a dictionary of %" PRIu32 " entries", largest, entries);
    return OK;
}

static enum status read_as_indices(struct column_reader *reader, struct segment *segments,
                                   struct arena *arena, struct column_batch *batch,
                                   struct error *error)
{
    uint32_t *indices = ARENA_ARRAY(arena, uint32_t, batch->value_count + SLACK / sizeof *indices);
    if (!indices)
        return arena_error(arena, error);
    batch->indices = indices;
    for (struct segment *segment = segments; segment; segment = segment->next) {
        if (segment->value_count)
            TRY(read_indices(reader, segment, indices, error));
        indices += segment->value_count;
    }
    batch->entries = loaded(reader->dictionary)->entries;
    batch->entry_count = loaded(reader->dictionary)->page->value_count;
    batch->dictionary = reader->dictionary_id;
    return OK;
}

static enum status copy_segment(struct column_reader *reader, struct segment *segment,
                                struct arena *arena, uint8_t *out, struct error *error)
{
    const struct type *type = &reader->pages.leaf->type;
    const struct page *page = segment->page;
    size_t width = type_width(type);
    if (page->uses_dictionary) {
        struct column_batch part = {.value_count = segment->value_count};
        struct segment alone = *segment;
        alone.next = NULL;
        TRY(read_as_indices(reader, &alone, arena, &part, error));
        segment->start = alone.start;
        KERNEL(vector_kernels)->gather(part.entries, width, part.indices, part.value_count, out);
    } else if (type->physical == PHYSICAL_BYTE_ARRAY) {
        page_spans(page, segment->start.values, segment->value_count, (struct span *)out);
    } else {
        memcpy(out, page->values + segment->start.values * width, segment->value_count * width);
    }
    return OK;
}

static enum status read_values(struct column_reader *reader, struct segment *segments,
                               struct arena *arena, struct column_batch *batch, struct error *error)
{
    const struct type *type = &reader->pages.leaf->type;
    size_t width = type_width(type);
    bool all_indices = batch->value_count > 0;
    for (const struct segment *segment = segments; segment; segment = segment->next)
        all_indices &= segment->page->uses_dictionary || !segment->value_count;
    if (all_indices)
        return read_as_indices(reader, segments, arena, batch, error);

    /* A chunk that gives up its dictionary never comes back to it. */
    if (segments->value_count && !segments->page->uses_dictionary && !segments->next)
        cache_release(&reader->dictionary,
                      reader->pages.loader->drops_pages ? CACHE_SPENT : CACHE_KEEP);
    batch->entry_count = batch->value_count;
    if (!segments->next && batch->value_count && type->physical != PHYSICAL_BYTE_ARRAY) {
        batch->entries = segments->page->values + segments->start.values * width;
        return OK;
    }
    uint8_t *out = arena_alloc(arena, batch->value_count * width + SLACK, 1);
    if (!out)
        return arena_error(arena, error);
    batch->entries = out;
    for (struct segment *segment = segments; segment; segment = segment->next) {
        if (segment->value_count)
            TRY(copy_segment(reader, segment, arena, out, error));
        out += segment->value_count * width;
    }
    return OK;
}

/* Rows beyond the declared count would otherwise be lost without a word. */
static enum status check_end(const struct column_reader *reader, struct error *error)
{
    const struct column_position *at = &reader->position;
    if (at->levels == loaded(reader->page)->page->level_count &&
        at->page.levels + at->levels >= reader->pages.chunk->value_count)
        return OK;
    return FAIL(error, ERR_CORRUPT, "the column has more than the row group's %" PRIu64 " rows",
                reader->pages.group->rows);
}

static enum status read_rows(struct column_reader *reader, uint64_t first, size_t rows,
                             struct arena *arena, struct column_batch *batch, struct error *error)
{
    struct segment segments;
    *batch = (struct column_batch){0};
    TRY(seek(reader, first, error));
    TRY(find_segments(reader, rows, arena, &segments, error));
    TRY(read_levels(reader->pages.leaf, &segments, arena, batch, error));
    TRY(read_values(reader, &segments, arena, batch, error));

    const struct segment *last = &segments;
    while (last->next)
        last = last->next;
    struct column_position *at = &reader->position;
    at->values += (uint32_t)last->value_count;
    at->definition = last->start.definition;
    at->repetition = last->start.repetition;
    at->indices = last->start.indices;
    return first + rows == reader->pages.group->rows ? check_end(reader, error) : OK;
}

enum status column_read(struct column_reader *reader, size_t group, uint64_t first, size_t rows,
                        struct arena *arena, struct column_batch *batch, struct error *error)
{
    release_passed(reader);
    TRY(enter_group(reader, group, error));
    reader->pages.unshared = rows == reader->pages.group->rows && !reader->pages.loader->advice;
    enum status status = read_rows(reader, first, rows, arena, batch, error);
    if (status != OK)
        column_reader_release(reader);
    return status;
}

void column_preload(struct column_reader *reader, size_t group, uint64_t first)
{
    struct error ignored;
    reader->pages.loader->impatient = true;
    release_passed(reader);
    enum status status = enter_group(reader, group, &ignored);
    if (status == OK)
        status = seek(reader, first, &ignored);
    if (status == OK && loaded(reader->page)->page->uses_dictionary)
        status = pin_dictionary(reader, &ignored);
    if (status != OK && status != ERR_CANCELLED)
        column_reader_release(reader);
    reader->pages.loader->impatient = false;
}
