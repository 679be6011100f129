#include "parquet/footer.h"

#include <inttypes.h>

#include "base/bounds.h"
#include "base/search.h"
#include "parquet/convention/convention.h"
#include "parquet/row_group.h"
#include "parquet/schema.h"
#include "parquet/statistics.h"
#include "parquet/thrift.h"
#include "value/reading.h"

#define MAGIC "PAR1"
#define ENCRYPTED_MAGIC "PARE"
#define MAGIC_BYTES 4
#define TRAILER_BYTES 8 /* the footer's size, and the magic */

#define HEAD_BYTES 256

/* Most footers fit, and so take one read. */
#define TAIL_BYTES (16 * KIB)

/* A real footer takes about twice its size in memory. A crafted one could take a hundred times. */
#define MEMORY_FLOOR (128 * MIB)
#define MEMORY_PER_BYTE 6

/* Fields may come in any order, so what needs the schema may have to be noted and read later. */
struct parser {
    struct footer *footer;
    uint64_t data_end;
    struct cursor row_groups;
    struct cursor column_orders;
};

static enum status read_key_values(struct cursor *in, struct footer *footer, struct error *error)
{
    size_t count = thrift_list(in, THRIFT_TYPE_STRUCT);
    struct key_value *pairs = ARENA_ARRAY(&footer->arena, struct key_value, count);
    if (!pairs)
        return arena_error(&footer->arena, error);

    for (struct key_value *pair = pairs; pair < pairs + count; pair++) {
        *pair = (struct key_value){.key = {in->at, 0}};
        for (struct thrift_field field = {0}; thrift_next(in, &field);) {
            if (field.key == THRIFT_BINARY(1))
                pair->key = thrift_binary(in);
            else if (field.key == THRIFT_BINARY(2))
                pair->value = thrift_binary(in);
            else
                thrift_skip(in, &field);
        }
    }
    footer->key_values = pairs;
    footer->key_value_count = count;
    return OK;
}

/* A list that does not match the leaves says nothing about any of them. */
static void read_column_orders(struct cursor *in, struct footer *footer)
{
    if (thrift_list(in, THRIFT_TYPE_STRUCT) != footer->leaf_count)
        return;
    for (size_t i = 0; i < footer->leaf_count; i++) {
        unsigned order = thrift_union_member(in);
        footer->leaves[i].column_order = (uint8_t)MIN(order, UINT8_MAX);
    }
}

static enum status read_field(struct cursor *in, const struct thrift_field *field,
                              struct parser *parser, struct error *error)
{
    struct footer *footer = parser->footer;
    switch (field->key) {
    case THRIFT_LIST(2):
        if (footer->leaves)
            break;
        return schema_read(in, footer, error);
    case THRIFT_LIST(4):
        if (footer->leaves && !footer->groups)
            return row_groups_read(in, parser->data_end, footer, error);
        parser->row_groups = *in;
        break;
    case THRIFT_LIST(5):
        return read_key_values(in, footer, error);
    case THRIFT_BINARY(6):
        footer->created_by = thrift_binary(in);
        return OK;
    case THRIFT_LIST(7):
        parser->column_orders = *in;
        break;
    default:
        break;
    }
    thrift_skip(in, field);
    return OK;
}

static enum status parse(struct footer *footer, uint64_t data_end, struct error *error)
{
    struct parser parser = {.footer = footer, .data_end = data_end};
    struct cursor in = cursor_over(footer->bytes);
    footer->created_by = (struct span){in.at, 0};
    for (struct thrift_field field = {0}; thrift_next(&in, &field);)
        TRY(read_field(&in, &field, &parser, error));
    if (in.failed)
        return FAIL(error, ERR_CORRUPT, "the footer is damaged at byte %td of %zu",
                    in.at - footer->bytes.data, footer->bytes.size);
    if (!footer->leaves)
        return FAIL(error, ERR_CORRUPT, "the footer is damaged: it has no schema");

    if (!footer->groups)
        TRY(row_groups_read(&parser.row_groups, data_end, footer, error));
    if (parser.row_groups.failed)
        return FAIL(error, ERR_CORRUPT, "the footer is damaged: it has no list of row groups");
    read_column_orders(&parser.column_orders, footer);
    TRY(conventions_apply(footer, error));
    statistics_review(footer, data_end);
    return OK;
}

/* Makes room for the footer's bytes. NULL on failure. */
static uint8_t *reserve_bytes(struct footer *footer, size_t size, struct error *error)
{
    if (size > MAX_FOOTER_BYTES) {
        error_describe(error, ERR_LIMIT, "a footer of %zu bytes is over the limit of %zu MiB", size,
                       MAX_FOOTER_BYTES / MIB);
        return NULL;
    }
    footer->arena.limit = MEMORY_FLOOR + MEMORY_PER_BYTE * size;
    uint8_t *bytes = arena_alloc(&footer->arena, size, 1);
    if (bytes)
        footer->bytes = (struct span){bytes, size};
    else
        error_memory(error);
    return bytes;
}

enum status footer_parse(struct footer *footer, struct span bytes, struct error *error)
{
    uint8_t *copy = reserve_bytes(footer, bytes.size, error);
    if (!copy)
        return error_status(error);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    return parse(footer, UINT64_MAX, error);
}

/* What downloads and checkouts leave under the name of a Parquet file. NULL for anything else. */
static const char *name_impostor(struct span head)
{
    static const struct {
        const char *start; /* in any letter case, after white space */
        const char *name;
    } impostors[] = {
        {"version https://git-lfs", "a Git LFS pointer; fetch the data with \"git lfs pull\""},
        {"/annex/objects/", "a git-annex pointer; fetch the data with \"git annex get\""},
        {"<!doctype html", "an HTML page; download the raw file instead"},
        {"<html", "an HTML page; download the raw file instead"},
        {"\x1f\x8b", "compressed whole with gzip; unpack it with gunzip"},
    };
    struct cursor in = cursor_over(head);
    while (read_if(&in, " \t\r\n\xef\xbb\xbf")) {
    }
    for (size_t i = 0; i < COUNT_OF(impostors); i++) {
        struct span start = {in.at, MIN(in.left, strlen(impostors[i].start))};
        if (text_is_word(start, impostors[i].start))
            return impostors[i].name;
    }
    return NULL;
}

/* A file that does not end as Parquet does: its start tells why. */
static enum status explain_missing_trailer(struct source *source, struct error *error)
{
    uint8_t head[HEAD_BYTES];
    size_t size = MIN(source_size(source), sizeof head);
    if (size == 0)
        return FAIL(error, ERR_CORRUPT, "the file is empty (0 bytes)");
    TRY(source_read(source, 0, size, head, error));
    const char *impostor = name_impostor((struct span){head, size});
    if (impostor)
        return FAIL(error, ERR_CORRUPT, "not a Parquet file: it is %s", impostor);
    size = MIN(size, MAGIC_BYTES);
    if (memcmp(head, MAGIC, size) != 0 && memcmp(head, ENCRYPTED_MAGIC, size) != 0)
        return FAIL(error, ERR_CORRUPT,
                    "not a Parquet file: it neither begins nor ends with \"" MAGIC "\"");
    return FAIL(error, ERR_CORRUPT,
                "the file is truncated or still being written: its %" PRIu64
                " bytes do not end with a Parquet footer",
                source_size(source));
}

enum status footer_read(struct footer *footer, struct source *source, struct error *error)
{
    const uint64_t file_size = source_size(source);
    if (file_size < MAGIC_BYTES + TRAILER_BYTES)
        return explain_missing_trailer(source, error);

    uint8_t tail[TAIL_BYTES];
    const size_t tail_size = MIN(file_size, sizeof tail);
    TRY(source_read(source, file_size - tail_size, tail_size, tail, error));
    const uint8_t *trailer = tail + tail_size - TRAILER_BYTES;
    const struct span magic = {tail + tail_size - MAGIC_BYTES, MAGIC_BYTES};
    if (span_is(magic, ENCRYPTED_MAGIC))
        return FAIL(error, ERR_UNSUPPORTED, "the file is encrypted, which is not supported");
    if (!span_is(magic, MAGIC))
        return explain_missing_trailer(source, error);

    const size_t size = load_u32(trailer, 0);
    if (size > file_size - MAGIC_BYTES - TRAILER_BYTES)
        return FAIL(error, ERR_CORRUPT,
                    "the file is truncated or damaged: a footer of %zu bytes does not fit in its "
                    "%" PRIu64 " bytes",
                    size, file_size);
    uint8_t *bytes = reserve_bytes(footer, size, error);
    if (!bytes)
        return error_status(error);

    const uint64_t start = file_size - TRAILER_BYTES - size;
    const size_t in_tail = MIN(size, tail_size - TRAILER_BYTES);
    memcpy(bytes + size - in_tail, trailer - in_tail, in_tail);
    if (size > in_tail)
        TRY(source_read(source, start, size - in_tail, bytes, error));
    return parse(footer, start, error);
}

void footer_release(struct footer *footer)
{
    arena_release(&footer->arena);
    *footer = (struct footer){0};
}

size_t footer_group_of(const struct footer *footer, uint64_t row)
{
    /* The last group that starts at or before the row, which passes over empty ones. */
    size_t started = count_below_strided(&footer->groups->first_row, sizeof *footer->groups,
                                         footer->group_count, row + 1);
    return started ? started - 1 : 0;
}

struct span footer_value(const struct footer *footer, const char *key)
{
    for (size_t i = footer->key_value_count; i--;) {
        const struct key_value *pair = &footer->key_values[i];
        if (span_is(pair->key, key))
            return pair->value.data ? pair->value : SPAN_LITERAL("");
    }
    return (struct span){0};
}

long version_number(struct span text)
{
    struct cursor in = cursor_over(text);
    while (in.left && !read_at_digit(&in) && read_peek(&in) != '(')
        cursor_u8(&in);
    long major = read_number(&in, 4, 0, 9999);
    return VERSION(major, read_if(&in, ".") ? read_number(&in, 3, 0, 999) : 0);
}
