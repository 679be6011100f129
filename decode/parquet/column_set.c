#include "parquet/column_set.h"

#include <stdlib.h>

#include "base/bounds.h"
#include "base/waiter.h"
#include "parquet/slab.h"

#define WANTED_BYTES (256 * KIB)

struct open_column {
    struct open_column *next;
    struct column_reader reader;
    struct slab_reader slabs;
    size_t pinned;
    uint64_t batch_number; /* of `batch` */
    struct column_batch batch;
};

struct column_set {
    struct page_loader loader;
    struct arena arena;
    struct open_column *first; /* of the columns in use, whose order is mostly that of the file */
    struct open_column *last;
    size_t count;
    size_t pinned; /* their sum */
    size_t peak_pinned;
    size_t largest_pinned;
    const struct open_column *largest; /* the column that has pinned that */
    size_t slab_rows;                  /* 0 while whole pages fit */
    bool adapted;
    bool is_preloaded; /* since it came to this row group or slab, or was paused */

    uint64_t batch_number;
    size_t group;
    uint64_t first_row;
    size_t rows;

    struct open_column *columns[]; /* by leaf; NULL until used */
};

enum status column_set_new(struct parquet_file *file, struct column_set **set, struct error *error)
{
    struct column_set *made =
        calloc(1, sizeof *made + file->footer.leaf_count * sizeof(struct open_column *));
    if (!made)
        return error_memory(error);
    made->loader = (struct page_loader){.file = file};
    if (source_hold(file->source, error) != OK) {
        free(made);
        return error_status(error);
    }
    *set = made;
    return OK;
}

void column_set_free(struct column_set *set)
{
    if (!set)
        return;
    for (struct open_column *column = set->first; column; column = column->next) {
        column_reader_release(&column->reader);
        slab_reader_pause(&column->slabs);
    }
    source_drop(set->loader.file->source);
    page_loader_release(&set->loader);
    arena_release(&set->arena);
    free(set);
}

static struct open_column *column_of(struct column_set *set, uint32_t leaf)
{
    if (set->columns[leaf])
        return set->columns[leaf];
    struct open_column *column = ARENA_ZEROED(&set->arena, struct open_column, 1);
    if (!column)
        return NULL;
    column_reader_init(&column->reader, &set->loader, leaf);
    *(set->last ? &set->last->next : &set->first) = column;
    set->count++;
    return set->last = set->columns[leaf] = column;
}

/* Without memory the estimates are just lower; reading the column reports it. */
void column_set_expect(struct column_set *set, uint32_t leaf)
{
    column_of(set, leaf);
}

static double typical_text_bytes(const struct type *type)
{
    switch (type->kind) {
    case TYPE_TIMESTAMP:
    case TYPE_INTERVAL:
    case TYPE_UUID:
        return 24;
    case TYPE_DATE:
    case TYPE_TIME:
        return 10;
    default:
        return 4;
    }
}

struct row_estimate column_set_estimate(struct column_set *set, size_t group)
{
    const struct row_group *row_group = &set->loader.file->footer.groups[group];
    double values = 0, page_bytes = 0, text_bytes = 0;
    for (const struct open_column *column = set->first; column; column = column->next) {
        const struct chunk *chunk = &row_group->chunks[column->reader.leaf];
        const struct type *type = &column->reader.pages.leaf->type;
        double growth = type->physical == PHYSICAL_BYTE_ARRAY ? 1 : 2;
        values += (double)chunk->value_count;
        page_bytes += (double)chunk->uncompressed_size;
        text_bytes += MAX((double)chunk->uncompressed_size * growth,
                          (double)chunk->value_count * typical_text_bytes(type));
    }
    double rows = (double)MAX(row_group->rows, 1);
    const double most = MAX_ROW_BYTES;
    return (struct row_estimate){(size_t)MIN(values / rows, most) + 1,
                                 (size_t)MIN(page_bytes / rows, most) + 1,
                                 (size_t)MIN(text_bytes / rows, most) + 1, 0};
}

/* The expected chunks of a row group, if they are small and lie together. */
static struct byte_range wanted_range(const struct column_set *set, size_t group)
{
    const struct chunk *chunks = set->loader.file->footer.groups[group].chunks;
    uint64_t first = UINT64_MAX, end = 0, total = 0;
    for (const struct open_column *column = set->first; column; column = column->next) {
        struct byte_range pages = chunks[column->reader.leaf].pages;
        if (pages.size > WANTED_BYTES - total)
            return (struct byte_range){0};
        first = MIN(first, pages.offset);
        end = MAX(end, pages.offset + pages.size);
        total += pages.size;
    }
    bool together = first < end && end - first <= total + total / 4;
    return together ? (struct byte_range){first, end - first} : (struct byte_range){0};
}

static size_t allowed(const struct column_set *set, enum budget_share share)
{
    return budget_share(cache_budget(set->loader.file->cache), share);
}

/* False if the pages do not fit. One is in memory while it is decoded anyway, so it is on top. */
static bool count_pins(struct column_set *set, struct open_column *column)
{
    set->pinned -= column->pinned;
    column->pinned = column_reader_pinned(&column->reader);
    set->pinned += column->pinned;
    set->peak_pinned = MAX(set->peak_pinned, set->pinned);
    if (column->pinned > set->largest_pinned) {
        set->largest_pinned = column->pinned;
        set->largest = column;
    }
    return set->pinned <= allowed(set, SHARE_SCAN_PAGES) + set->largest_pinned;
}

static void switch_to_slabs(struct column_set *set)
{
    const struct row_group *group = &set->loader.file->footer.groups[set->group];
    size_t row_bytes = 0;
    for (const struct open_column *column = set->first; column; column = column->next)
        row_bytes += slab_row_bytes(column->reader.pages.leaf, &group->chunks[column->reader.leaf],
                                    group->rows);
    size_t fitting = allowed(set, SHARE_SLABS) / MAX(row_bytes, 1);
    /* Threads share slabs only if they agree on the size, so it keeps just its leading bits. */
    size_t unit = 1;
    while (fitting / unit >= 8)
        unit *= 2;
    set->slab_rows = MAX(fitting / unit * unit, 1);
    set->loader.drops_pages = true;
    set->loader.file->slab_columns = set->count;
}

static enum status enter_slab(struct column_set *set, struct open_column *column, bool wait,
                              struct error *error)
{
    struct slab_rows rows = {set->group, set->first_row - set->first_row % set->slab_rows, 0};
    rows.count = MIN(set->slab_rows, set->loader.file->footer.groups[set->group].rows - rows.first);
    return slab_enter(&column->slabs, &column->reader, &rows, wait, error);
}

/*
 * Threads that start near each other want the same pages, so each first decodes those that no other
 * has begun. A failure comes again when its column is read.
 */
void column_set_preload(struct column_set *set)
{
    struct error ignored;
    bool is_shared = set->slab_rows || set->rows < set->loader.file->footer.groups[set->group].rows;
    bool going = is_shared && !set->is_preloaded;
    set->is_preloaded = true;
    for (struct open_column *column = set->first; column && going; column = column->next) {
        if (column->batch_number == set->batch_number)
            continue;
        if (set->slab_rows) {
            going = enter_slab(set, column, false, &ignored) == OK;
        } else {
            column_preload(&column->reader, set->group, set->first_row);
            going = count_pins(set, column);
        }
        going &= waiter_check(&ignored) == OK;
    }
}

/* A batch that straddled two slabs, or two large pages, would need both in memory. */
static uint64_t rows_at_hand(const struct column_set *set)
{
    if (set->slab_rows)
        return set->slab_rows - set->first_row % set->slab_rows;
    return set->largest_pinned > LARGE_PAGE_BYTES
               ? column_rows_in_page(&set->largest->reader, set->group, set->first_row)
               : UINT64_MAX;
}

void column_set_pass(struct column_set *set, uint64_t first, uint64_t end)
{
    if (set->loader.first_row == set->loader.end_row)
        set->loader.first_row = first;
    set->loader.end_row = end;
}

size_t column_set_start(struct column_set *set, size_t group, uint64_t first, size_t rows,
                        bool reads_all)
{
    struct page_loader *loader = &set->loader;
    const struct row_group *row_group = &loader->file->footer.groups[group];
    bool enters = group != set->group || set->batch_number == 0;
    set->group = group;
    set->first_row = first;
    set->rows = rows;
    loader->may_load_ahead = !set->slab_rows && !(loader->advice & ADVICE_RANDOM);
    if (enters)
        loader->wanted = wanted_range(set, group);
    if (set->batch_number++ == 0 && set->count && loader->file->slab_columns == set->count)
        switch_to_slabs(set);

    column_set_pass(set, row_group->first_row + first, row_group->first_row + first);
    if (enters || (set->slab_rows && first % set->slab_rows == 0))
        set->is_preloaded = false;
    if (reads_all)
        column_set_preload(set);
    uint64_t at_hand = rows_at_hand(set);
    set->rows = MIN(rows, at_hand);
    loader->end_row += set->rows;
    return set->rows;
}

static enum status read_from_slab(struct column_set *set, struct open_column *column,
                                  struct error *error)
{
    enum status status = enter_slab(set, column, true, error);
    if (status == OK) {
        slab_read(&column->slabs, column->reader.pages.leaf, set->first_row % set->slab_rows,
                  set->rows, &column->batch);
    } else if (status == ERR_BATCH_FULL && set->slab_rows > 1) {
        set->slab_rows /= 2;
        set->adapted = true;
    }
    return status;
}

static enum status read_column(struct column_set *set, struct open_column *column,
                               struct arena *arena, struct error *error)
{
    if (set->slab_rows)
        return read_from_slab(set, column, error);
    enum status status = column_read(&column->reader, set->group, set->first_row, set->rows, arena,
                                     &column->batch, error);
    if (count_pins(set, column) || status != OK)
        return status;
    switch_to_slabs(set);
    set->adapted = true;
    return FAIL(error, ERR_BATCH_FULL, "the current pages do not fit in memory together");
}

static enum status name_chunk(const struct open_column *column, size_t group, struct error *error)
{
    return error_prefix(error, "column %.*s: row group %zu",
                        SPAN_PRINT(column->reader.pages.leaf->path), group);
}

enum status column_set_read(struct column_set *set, uint32_t leaf, struct arena *arena,
                            const struct column_batch **batch, struct error *error)
{
    struct open_column *column = column_of(set, leaf);
    if (!column)
        return error_memory(error);
    if (column->batch_number != set->batch_number) {
        if (read_column(set, column, arena, error) != OK)
            return name_chunk(column, set->group, error);
        column->batch_number = set->batch_number;
    }
    *batch = &column->batch;
    return OK;
}

void column_set_forget_reads(struct column_set *set)
{
    set->batch_number++;
}

void column_set_pause(struct column_set *set)
{
    for (struct open_column *column = set->first; column; column = column->next) {
        column_reader_pause(&column->reader);
        slab_reader_pause(&column->slabs);
        column->pinned = 0;
    }
    set->pinned = set->peak_pinned = 0;
    set->is_preloaded = false;
    set->loader.first_row = set->loader.end_row;
}

bool column_set_adapted(struct column_set *set)
{
    if (!set->adapted)
        return false;
    set->adapted = false;
    set->loader.end_row -= set->rows;
    column_set_pause(set);
    return true;
}

enum status column_set_dictionary(struct column_set *set, size_t group, uint32_t leaf,
                                  const void **values, size_t *count, struct error *error)
{
    struct open_column *column = column_of(set, leaf);
    if (!column)
        return error_memory(error);
    if (column_read_dictionary(&column->reader, group, error) != OK)
        return name_chunk(column, group, error);
    const struct loaded_page *page =
        column->reader.dictionary ? cache_data(column->reader.dictionary) : NULL;
    *values = page ? page->entries : NULL;
    *count = page ? page->page->value_count : 0;
    return OK;
}

uint64_t column_set_loaded_bytes(const struct column_set *set)
{
    return set->loader.loaded_bytes;
}

struct read_memory column_set_memory(const struct column_set *set, size_t group, uint64_t first)
{
    const struct row_group *row_group = &set->loader.file->footer.groups[group];
    struct read_memory memory = {.own = set->arena.reserved + set->loader.window.capacity,
                                 .passing = set->largest_pinned,
                                 .pinned = set->peak_pinned,
                                 .pool_row = row_group->first_row};
    if (set->slab_rows) {
        memory.pinned = memory.pool_bytes = allowed(set, SHARE_SLABS);
        memory.pool_row += first - first % set->slab_rows;
        return memory;
    }
    for (const struct open_column *column = set->first; column; column = column->next)
        memory.pool_bytes +=
            MIN(row_group->chunks[column->reader.leaf].uncompressed_size, UINT32_MAX);
    return memory;
}

struct cache_share column_set_share(const struct column_set *set)
{
    const struct row_group *group = &set->loader.file->footer.groups[set->group];
    return page_loader_share(&set->loader, group->first_row, group->rows);
}

void column_set_advise(struct column_set *set, unsigned advice)
{
    set->loader.advice = advice;
}
