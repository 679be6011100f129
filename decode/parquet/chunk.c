#include "parquet/chunk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parquet/page_index.h"

#define HEADER_GUESS_BYTES KIB
#define MAX_HEADER_BYTES (16 * MIB)  /* statistics can make a header as long as two values */
#define SMALL_CHUNK_BYTES (64 * KIB) /* read whole, in one call */
#define SWEEP_BYTES (8 * MIB)
#define FAR_ROWS 20000
/* Old parquet-mr leaves the dictionary page's header out of the chunk's size. */
#define UNDECLARED_BYTES 100

struct page_request {
    const struct chunk_pages *pages;
    uint64_t offset;
    const struct page_header *header;
};

void page_loader_release(struct page_loader *loader)
{
    buffer_release(&loader->window);
}

struct cache_share page_loader_share(const struct page_loader *loader, uint64_t first_row,
                                     uint64_t rows)
{
    uint64_t first = MAX(first_row, loader->first_row);
    uint64_t end = MIN(first_row + rows, loader->end_row);
    if (loader->advice & ADVICE_WILL_NEED || first > end)
        return (struct cache_share){0};
    /* No row starts in a page that lies within one long row. */
    return (struct cache_share){rows ? end - first : 1, rows};
}

static uint64_t bytes_left(struct byte_range range, uint64_t offset)
{
    return offset < range.offset ? 0 : range.size - MIN(offset - range.offset, range.size);
}

struct sweep {
    struct source *source;
    struct byte_range range;
};

static enum status sweep(void *context, struct cache_value *value, struct error *error)
{
    (void)error;
    const struct sweep *request = context;
    source_prefetch(request->source, request->range.offset, request->range.size);
    *value = (struct cache_value){0};
    return OK;
}

static const struct cache_type cached_sweep = {sweep, free};

/*
 * Columns take turns, page by page, and over a network each turn would be a request. So a chunk is
 * fetched in long sweeps. The kernel keeps the bytes; an empty cache entry tells other threads so.
 */
static void fetch_ahead(const struct chunk_pages *pages, uint64_t offset, size_t size)
{
    const struct parquet_file *file = pages->loader->file;
    struct byte_range range = pages->chunk->pages;
    uint64_t end = MIN(offset - range.offset + size, range.size);
    for (uint64_t at = (offset - range.offset) / SWEEP_BYTES * SWEEP_BYTES; at < end;
         at += SWEEP_BYTES) {
        struct sweep request = {file->source,
                                {range.offset + at, MIN(range.size - at, SWEEP_BYTES)}};
        struct cache_key key = {&cached_sweep, file->id, pages->number, at};
        struct cache_entry *entry = NULL;
        struct error ignored;
        if (cache_get(file->cache, key, &request, &entry, &ignored) == OK)
            cache_release(&entry, CACHE_KEEP);
    }
}

static enum status fill_window(const struct chunk_pages *pages, uint64_t offset, size_t size,
                               struct error *error)
{
    struct page_loader *loader = pages->loader;
    uint64_t file_size = source_size(loader->file->source);
    if (offset > file_size || size > file_size - offset)
        return FAIL(error, ERR_CORRUPT, "the page runs past the end of the file");
    uint64_t in_chunk = bytes_left(pages->chunk->pages, offset);
    uint64_t ahead =
        MAX(bytes_left(loader->wanted, offset), in_chunk <= SMALL_CHUNK_BYTES ? in_chunk : 0);
    size = MAX(size, MIN(ahead, file_size - offset));
    if (source_is_remote(loader->file->source) && !(loader->advice & ADVICE_RANDOM) && !ahead)
        fetch_ahead(pages, offset, size);

    struct buffer *window = &loader->window;
    window->size = 0;
    if (size > window->capacity || window->failed)
        buffer_release(window); /* so that growing copies nothing */
    if (!buffer_reserve(window, size))
        return error_memory(error);
    TRY(source_read(loader->file->source, offset, size, window->data, error));
    window->size = size;
    loader->window_offset = offset;
    return OK;
}

/* At least `size` bytes from `offset`, and all that the window holds after them. */
static enum status read_bytes(const struct chunk_pages *pages, uint64_t offset, size_t size,
                              struct span *bytes, struct error *error)
{
    const struct page_loader *loader = pages->loader;
    uint64_t left =
        bytes_left((struct byte_range){loader->window_offset, loader->window.size}, offset);
    if (left == 0 || left < size)
        TRY(fill_window(pages, offset, size, error));
    size_t skipped = offset - loader->window_offset;
    *bytes = (struct span){loader->window.data + skipped, loader->window.size - skipped};
    return OK;
}

static enum status parse_header(const struct chunk_pages *pages, uint64_t offset,
                                struct page_header *header, struct error *error)
{
    struct byte_range range = pages->chunk->pages;
    uint64_t file_size = source_size(pages->loader->file->source);
    uint64_t into_chunk = offset - range.offset;
    if (offset >= file_size || into_chunk - MIN(into_chunk, UNDECLARED_BYTES) > range.size)
        return FAIL(error, ERR_CORRUPT, "the column's pages end before its rows do");

    size_t size = MIN(MAX(bytes_left(range, offset), 1), HEADER_GUESS_BYTES);
    for (;;) {
        struct span bytes;
        bool truncated = false;
        TRY(read_bytes(pages, offset, MIN(size, file_size - offset), &bytes, error));
        enum status status = page_header_parse(bytes, header, &truncated, error);
        if (status == OK || !truncated || bytes.size >= MIN(MAX_HEADER_BYTES, file_size - offset))
            return status;
        size = MAX(bytes.size * 4, HEADER_GUESS_BYTES);
    }
}

static enum status at_offset(enum status status, uint64_t offset, struct error *error)
{
    return status == OK ? OK : error_prefix(error, "page at offset %" PRIu64, offset);
}

static enum status read_header(const struct chunk_pages *pages, uint64_t offset,
                               struct page_header *header, struct error *error)
{
    return at_offset(parse_header(pages, offset, header, error), offset, error);
}

static uint64_t end_of(uint64_t offset, const struct page_header *header)
{
    return offset + header->header_size + header->stored_size;
}

static bool is_data(const struct page_header *header)
{
    return (header->kind == PAGE_DATA || header->kind == PAGE_DATA_V2) && header->level_count > 0;
}

static void destroy_page(void *data)
{
    struct loaded_page *loaded = data;
    page_free(loaded->page);
    free(loaded);
}

static enum status wrap_page(struct page *page, const struct page_request *request,
                             struct cache_value *value, struct error *error)
{
    bool needs_spans = request->header->kind == PAGE_DICTIONARY &&
                       request->pages->leaf->type.physical == PHYSICAL_BYTE_ARRAY;
    size_t span_count = needs_spans ? page->value_count : 0;
    size_t bytes = sizeof(struct loaded_page) + span_count * sizeof(struct span) + SLACK;
    struct loaded_page *loaded = malloc(bytes);
    if (!loaded) {
        page_free(page);
        return error_memory(error);
    }
    *loaded = (struct loaded_page){.page = page,
                                   .end_offset = end_of(request->offset, request->header),
                                   .entries = page->values,
                                   .memory = page->memory + bytes};
    if (needs_spans) {
        page_spans(page, 0, span_count, (struct span *)(loaded + 1));
        loaded->entries = loaded + 1;
    }
    request->pages->loader->loaded_bytes += loaded->memory;
    *value = (struct cache_value){loaded, loaded->memory};
    return OK;
}

static enum status fill_page(void *context, struct cache_value *value, struct error *error)
{
    const struct page_request *request = context;
    const struct chunk_pages *pages = request->pages;
    const struct page_header *header = request->header;
    struct span stored;
    TRY(read_bytes(pages, request->offset + header->header_size, header->stored_size, &stored,
                   error));
    stored.size = header->stored_size;

    struct page *page;
    enum status status =
        page_decode(header, stored, pages->leaf, pages->chunk->codec, &page, error);
    if (pages->loader->window.capacity > LARGE_PAGE_BYTES)
        buffer_release(&pages->loader->window);
    TRY(status);
    return wrap_page(page, request, value, error);
}

static const struct cache_type cached_page = {fill_page, destroy_page};

/* The dictionary has a key of its own, so that a walk never takes it for a data page. */
static struct cache_key key_of(const struct chunk_pages *pages, uint64_t offset, bool dictionary)
{
    return (struct cache_key){&cached_page, pages->loader->file->id, pages->number,
                              dictionary ? UINT64_MAX : offset};
}

static enum status load_page(const struct chunk_pages *pages, uint64_t offset,
                             const struct page_header *header, struct cache_entry **page,
                             struct error *error)
{
    struct page_request request = {pages, offset, header};
    struct cache_key key = key_of(pages, offset, header->kind == PAGE_DICTIONARY);
    if (pages->loader->impatient && cache_contains(pages->loader->file->cache, key))
        return FAIL(error, ERR_CANCELLED, "another thread is decoding the page");
    enum status status = pages->unshared
                             ? cache_bypass(&cached_page, &request, page, error)
                             : cache_get(pages->loader->file->cache, key, &request, page, error);
    return at_offset(status, offset, error);
}

/*
 * Threads whose rows lie in one large page would take turns at waiting. So the one that would wait
 * decodes the next page meanwhile. A failure comes again when that page is read.
 */
static void load_ahead(const struct chunk_pages *pages, struct seek_point place,
                       struct page_header header)
{
    struct page_loader *loader = pages->loader;
    struct cache *cache = loader->file->cache;
    struct error ignored;
    const struct budget *budget = cache_budget(cache);
    size_t fitting = budget_share(budget, SHARE_EARLY) / MAX(header.uncompressed_size, 1);
    for (unsigned i = 0; i < MIN(budget->threads, fitting); i++) {
        if (!cache_contains(cache, key_of(pages, place.offset, false))) {
            struct cache_entry *page = NULL;
            if (i > 0 && load_page(pages, place.offset, &header, &page, &ignored) == OK)
                loader->may_load_ahead = false;
            cache_release(&page, CACHE_KEEP);
            return;
        }
        place.offset = end_of(place.offset, &header);
        place.levels += header.level_count;
        if (place.levels >= pages->chunk->value_count ||
            read_header(pages, place.offset, &header, &ignored) != OK || !is_data(&header))
            return;
    }
}

static enum status load_data_page(const struct chunk_pages *pages, struct seek_point place,
                                  const struct page_header *header, struct cache_entry **page,
                                  struct error *error)
{
    if (pages->loader->may_load_ahead && !pages->loader->impatient)
        load_ahead(pages, place, *header);
    return load_page(pages, place.offset, header, page, error);
}

static struct cache_entry *find_page(const struct chunk_pages *pages, uint64_t offset,
                                     bool dictionary)
{
    return pages->unshared
               ? NULL
               : cache_find(pages->loader->file->cache, key_of(pages, offset, dictionary));
}

/* Moves `*place` to the next data page. Pins it if it is cached, and reads its header if not. */
static enum status peek_data_page(const struct chunk_pages *pages, struct seek_point *place,
                                  struct cache_entry **page, struct page_header *header,
                                  struct error *error)
{
    struct parquet_file *file = pages->loader->file;
    if (place->levels >= pages->chunk->value_count)
        return FAIL(error, ERR_CORRUPT, "the column's %" PRIu64 " values end before its rows do",
                    pages->chunk->value_count);
    if (place->levels > 0) {
        size_t taken = seek_points_add(file->seek_points, pages->number, *place);
        if (taken)
            cache_charge(file->entry, (ptrdiff_t)taken);
    }
    if (place->offset == pages->chunk->pages.offset && (*page = find_page(pages, 0, true))) {
        place->offset = ((const struct loaded_page *)cache_data(*page))->end_offset;
        cache_release(page, CACHE_KEEP);
    }
    for (;;) {
        *page = find_page(pages, place->offset, false);
        if (*page)
            return OK;
        TRY(read_header(pages, place->offset, header, error));
        if (header->kind == PAGE_DICTIONARY && place->offset != pages->chunk->pages.offset)
            return FAIL(error, ERR_CORRUPT,
                        "the dictionary page at offset %" PRIu64 " is not the chunk's first page",
                        place->offset);
        if (is_data(header))
            return OK;
        place->offset = end_of(place->offset, header);
    }
}

enum status chunk_next_page(const struct chunk_pages *pages, struct seek_point *place,
                            struct cache_entry **page, struct error *error)
{
    struct page_header header;
    TRY(peek_data_page(pages, place, page, &header, error));
    return *page ? OK : load_data_page(pages, *place, &header, page, error);
}

/* A chunk's OffsetIndex, read when first needed, and a place in it. */
struct offset_index {
    struct arena arena;
    bool read;
    struct page_summary *pages;
    size_t count;
};

/* How many rows start in a page, if that can be told without decoding it; else UINT64_MAX. */
static enum status count_unread(const struct chunk_pages *pages, struct seek_point place,
                                const struct page_header *header, struct offset_index *index,
                                uint64_t *rows, struct error *error)
{
    *rows = pages->leaf->max_repetition ? UINT64_MAX : header->level_count;
    if (!pages->leaf->max_repetition)
        return OK;
    if (!index->read)
        TRY(page_index_read_offsets(pages->loader->file->source, pages->chunk, pages->group->rows,
                                    &index->arena, &index->pages, &index->count, error));
    index->read = true;
    for (; index->count && index->pages->offset < place.offset; index->count--)
        index->pages++;
    if (index->count && index->pages->offset == place.offset &&
        index->pages->first_row == place.rows && index->pages->rows <= header->level_count)
        *rows = index->pages->rows;
    return OK;
}

static enum status walk_to_row(const struct chunk_pages *pages, uint64_t row,
                               struct seek_point *place, struct offset_index *index,
                               struct cache_entry **page, struct error *error)
{
    for (;;) {
        struct page_header header;
        uint64_t rows = UINT64_MAX;
        TRY(peek_data_page(pages, place, page, &header, error));
        if (!*page && row > place->rows)
            TRY(count_unread(pages, *place, &header, index, &rows, error));
        if (!*page && row - place->rows >= rows) {
            *place = (struct seek_point){end_of(place->offset, &header), place->rows + rows,
                                         place->levels + header.level_count};
            continue;
        }
        if (!*page)
            TRY(load_data_page(pages, *place, &header, page, error));
        const struct loaded_page *loaded = cache_data(*page);
        if (row - place->rows < loaded->page->row_starts)
            return OK;
        struct seek_point after = chunk_place_after(*place, loaded);
        chunk_leave_page(pages, *place, page);
        *place = after;
    }
}

enum status chunk_find_row(const struct chunk_pages *pages, uint64_t row, struct seek_point *place,
                           struct cache_entry **page, struct error *error)
{
    if (row > place->rows)
        seek_points_advance(pages->loader->file->seek_points, pages->number, row, place);
    /* For a short way, decoding a page that another thread needs anyway costs less. */
    struct offset_index index = {.read = row - place->rows < FAR_ROWS};
    enum status status = walk_to_row(pages, row, place, &index, page, error);
    arena_release(&index.arena);
    return status;
}

static void leave(const struct chunk_pages *pages, uint64_t first_row, uint64_t rows,
                  struct cache_entry **page)
{
    if (pages->loader->drops_pages)
        cache_release(page, CACHE_SPENT);
    else
        cache_release_share(
            page, page_loader_share(pages->loader, pages->group->first_row + first_row, rows));
}

void chunk_leave_page(const struct chunk_pages *pages, struct seek_point place,
                      struct cache_entry **page)
{
    const struct loaded_page *loaded = *page ? cache_data(*page) : NULL;
    if (loaded)
        leave(pages, place.rows, loaded->page->row_starts, page);
}

void chunk_leave_dictionary(const struct chunk_pages *pages, struct cache_entry **page)
{
    if (!*page)
        *page = find_page(pages, 0, true);
    leave(pages, 0, pages->group->rows, page);
}

enum status chunk_dictionary(const struct chunk_pages *pages, struct cache_entry **page,
                             struct error *error)
{
    uint64_t offset = pages->chunk->pages.offset;
    *page = find_page(pages, offset, true);
    if (*page)
        return OK;
    struct page_header header;
    TRY(read_header(pages, offset, &header, error));
    return header.kind == PAGE_DICTIONARY ? load_page(pages, offset, &header, page, error) : OK;
}
