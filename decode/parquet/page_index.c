#include "parquet/page_index.h"

#include "parquet/thrift.h"

/* An index that is larger than this, or lists more pages, would cost more than it saves. */
#define MAX_INDEX_BYTES (16 * MIB)
#define MAX_INDEXED_PAGES 250000

struct page_list {
    struct page_summary *pages;
    size_t count;
};

/* Leaves `in` empty if there is no such range in the file. */
static enum status read_range(struct source *source, struct byte_range range, struct arena *arena,
                              struct cursor *in, struct error *error)
{
    uint64_t file_size = source_size(source);
    *in = (struct cursor){0};
    if (!range.offset || range.offset > file_size ||
        range.size > MIN(file_size - range.offset, MAX_INDEX_BYTES))
        return OK;
    uint8_t *bytes = arena_alloc(arena, range.size, 1);
    if (!bytes)
        return arena_error(arena, error);
    TRY(source_read(source, range.offset, range.size, bytes, error));
    *in = cursor_over((struct span){bytes, range.size});
    return OK;
}

static struct page_summary read_location(struct cursor *in)
{
    struct page_summary page = {.first_row = UINT64_MAX, .statistics = STATISTICS_NONE};
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        if (field.key == THRIFT_INT(1))
            page.offset = (uint64_t)thrift_int(in);
        else if (field.key == THRIFT_INT(3))
            page.first_row = (uint64_t)thrift_int(in);
        else
            thrift_skip(in, &field);
    }
    return page;
}

static enum status read_offset_index(struct cursor *in, struct arena *arena, struct page_list *list,
                                     struct error *error)
{
    struct thrift_field field = {0};
    while (thrift_next(in, &field) && field.key != THRIFT_LIST(1))
        thrift_skip(in, &field);
    size_t count = field.key == THRIFT_LIST(1) ? thrift_list(in, THRIFT_TYPE_STRUCT) : 0;
    if (in->failed || count > MAX_INDEXED_PAGES)
        return OK;

    list->pages = ARENA_ARRAY(arena, struct page_summary, count);
    if (!list->pages)
        return arena_error(arena, error);
    for (size_t i = 0; i < count; i++)
        list->pages[i] = read_location(in);
    list->count = in->failed ? 0 : count;
    return OK;
}

/* Sets each page's `rows`. False unless the pages divide the group's rows among them. */
static bool divide_rows(const struct page_list *list, uint64_t end)
{
    for (size_t i = list->count; i-- > 0;) {
        struct page_summary *page = &list->pages[i];
        if (page->first_row >= end)
            return false;
        page->rows = end - page->first_row;
        end = page->first_row;
    }
    return list->count && end == 0;
}

/* Starts a list that must have an element for each page. */
static size_t enter_list(struct cursor *in, enum thrift_type element, const struct page_list *list)
{
    if (thrift_list(in, element) != list->count)
        cursor_fail(in);
    return in->failed ? 0 : list->count;
}

/* A page of nulls has placeholders for bounds. `null_pages` says which those are. */
static void drop_placeholders(struct cursor null_pages, const struct page_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (thrift_list_bool(&null_pages) || null_pages.failed)
            list->pages[i].statistics.min.data = NULL;
    }
}

static bool read_column_index(struct cursor *in, const struct page_list *list)
{
    struct page_summary *pages = list->pages;
    struct cursor null_pages = {0};
    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_LIST(1):
            null_pages = cursor_over(cursor_take(in, enter_list(in, THRIFT_TYPE_TRUE, list)));
            break;
        case THRIFT_LIST(2):
            for (size_t i = 0, count = enter_list(in, THRIFT_TYPE_BINARY, list); i < count; i++)
                pages[i].statistics.min = thrift_binary(in);
            break;
        case THRIFT_LIST(3):
            for (size_t i = 0, count = enter_list(in, THRIFT_TYPE_BINARY, list); i < count; i++)
                pages[i].statistics.max = thrift_binary(in);
            break;
        case THRIFT_LIST(5):
            for (size_t i = 0, count = enter_list(in, THRIFT_TYPE_I64, list); i < count; i++)
                pages[i].statistics.null_count = statistics_count(thrift_int(in));
            break;
        case THRIFT_LIST(8):
            for (size_t i = 0, count = enter_list(in, THRIFT_TYPE_I64, list); i < count; i++)
                pages[i].statistics.nan_count = statistics_count(thrift_int(in));
            break;
        default:
            thrift_skip(in, &field);
        }
    }
    drop_placeholders(null_pages, list);
    return !in->failed;
}

enum status page_index_read_offsets(struct source *source, const struct chunk *chunk, uint64_t rows,
                                    struct arena *arena, struct page_summary **pages, size_t *count,
                                    struct error *error)
{
    struct page_list list = {0};
    struct cursor in;
    TRY(read_range(source, chunk->offset_index, arena, &in, error));
    TRY(read_offset_index(&in, arena, &list, error));
    *pages = list.pages;
    *count = divide_rows(&list, rows) ? list.count : 0;
    return OK;
}

enum status page_index_read(struct source *source, const struct leaf *leaf,
                            const struct chunk *chunk, uint64_t rows, struct arena *arena,
                            struct page_summary **pages, size_t *count, struct error *error)
{
    *count = 0;
    if (!chunk->column_index.offset)
        return OK;
    struct page_list list = {0};
    struct cursor in;
    TRY(page_index_read_offsets(source, chunk, rows, arena, &list.pages, &list.count, error));
    if (!list.count)
        return OK;
    TRY(read_range(source, chunk->column_index, arena, &in, error));
    if (!read_column_index(&in, &list))
        return OK;

    for (size_t i = 0; i < list.count; i++) {
        list.pages[i].statistics.of_page = true;
        statistics_check_sizes(&leaf->type, &list.pages[i].statistics);
    }
    *pages = list.pages;
    *count = list.count;
    return OK;
}
