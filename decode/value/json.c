#include "value/json.h"

#include <assert.h>

#include "value/escape.h"
#include "value/join.h"
#include "value/variant.h"

/* A literal with SLACK behind it. */
#define PADDED(text) ((struct span){(const uint8_t *)text SLACK_PADDING, sizeof(text) - 1})
#define SLACK_PADDING "................................................................"
_Static_assert(sizeof SLACK_PADDING > SLACK, "the padding must cover SLACK");

struct json_writer {
    const struct scalar_options *options;
    struct arena *arena;
    struct error *error;
    bool doubled; /* each double quote is written twice */
};

/* Rows of text that lie one after another. */
struct joined {
    uint8_t *text;
    uint32_t *starts; /* one more than there are rows */
};

static enum status write_entries(const struct json_writer *writer, const struct vector *vector,
                                 struct span *cells);

static const struct escaping *string_escaping(const struct json_writer *writer, bool binary)
{
    return writer->doubled ? escaping_doubled_json(binary) : escaping_json(binary);
}

/* For JSON that was written elsewhere. */
static enum status double_if_needed(const struct json_writer *writer, struct span *cells,
                                    size_t count)
{
    return writer->doubled
               ? escape_cells(escaping_doubled(), cells, count, writer->arena, writer->error)
               : OK;
}

/* "nan", "inf" and "-inf" are the only floats that do not end in a digit. */
static enum status quote_non_finite(const struct json_writer *writer, struct span *cells,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(cells[i].data[cells[i].size - 1] > '9'))
            TRY(escape_cells(string_escaping(writer, false), &cells[i], 1, writer->arena,
                             writer->error));
    }
    return OK;
}

bool json_is_always_bare(const struct type *type)
{
    switch (type->kind) {
    case TYPE_BOOLEAN:
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_DECIMAL:
    case TYPE_BSON:
    case TYPE_JSON_TEXT:
        return true;
    default:
        return false;
    }
}

static enum status write_scalars(const struct json_writer *writer, const struct type *type,
                                 const void *values, size_t count, struct span *cells)
{
    TRY(scalar_write(type, writer->options, values, count, writer->arena, cells, writer->error));
    if (type->kind == TYPE_FLOAT)
        return quote_non_finite(writer, cells, count);
    if (type->kind == TYPE_BSON || type->kind == TYPE_JSON_TEXT)
        return double_if_needed(writer, cells, count);
    if (json_is_always_bare(type))
        return OK;
    return escape_cells(string_escaping(writer, type->kind == TYPE_BINARY), cells, count,
                        writer->arena, writer->error);
}

enum status json_write_scalars(const struct type *type, const struct scalar_options *options,
                               const void *values, size_t count, struct arena *arena,
                               struct span *cells, struct error *error)
{
    return write_scalars(&(struct json_writer){options, arena, error, false}, type, values, count,
                         cells);
}

/* A map's key is a JSON string of the text that it would have as a column. */
static enum status write_keys(const struct json_writer *writer, const struct vector *keys,
                              struct span *cells)
{
    const struct field *field = keys->field;
    bool leaf = field->shape == SHAPE_LEAF;
    if (leaf)
        TRY(scalar_write(&field->type, writer->options, keys->values, keys->entries, writer->arena,
                         cells, writer->error));
    else
        TRY(json_write(keys, writer->options, writer->arena, cells, writer->error));
    return escape_cells(string_escaping(writer, leaf && field->type.kind == TYPE_BINARY), cells,
                        keys->entries + 1, writer->arena, writer->error);
}

static enum status write_column(const struct json_writer *writer, struct vector vector, bool as_key,
                                struct column_text *column)
{
    TRY(vector_trim(&vector, writer->arena, writer->error));
    struct span *cells = ARENA_ARRAY(writer->arena, struct span, vector.entries + 1);
    if (!cells)
        return arena_error(writer->arena, writer->error);
    cells[vector.entries] = PADDED("null");
    TRY(as_key ? write_keys(writer, &vector, cells) : write_entries(writer, &vector, cells));
    *column = join_column(cells, vector.slots, vector.rows);
    column->null_slot = (uint32_t)vector.entries;
    return OK;
}

/* Joins rows in the arena, one after another. */
static enum status join(const struct json_writer *writer, struct column_text *columns,
                        const struct span *glue, size_t count, size_t rows, struct joined *joined)
{
    size_t total = rows * glue[count].size;
    for (size_t i = 0; i < count; i++)
        total += rows * glue[i].size + columns[i].bytes;
    joined->text = arena_alloc(writer->arena, total + SLACK, 1);
    joined->starts = ARENA_ARRAY(writer->arena, uint32_t, rows + 1);
    if (!joined->text || !joined->starts)
        return arena_error(writer->arena, writer->error);
    return join_rows(columns, glue, count, rows, writer->arena, joined->text, joined->starts,
                     writer->error);
}

static struct span rows_between(const struct joined *joined, size_t first, size_t end)
{
    assert(joined->starts);
    return (struct span){joined->text + joined->starts[first],
                         joined->starts[end] - joined->starts[first]};
}

void json_append_key(struct span name, size_t index, struct buffer *out)
{
    buffer_append_byte(out, index ? ',' : '{');
    escape_append(escaping_json(false), name, out);
    buffer_append_byte(out, ':');
}

static struct span member_glue(struct arena *arena, struct span name, size_t index)
{
    struct buffer key = {0};
    json_append_key(name, index, &key);
    struct span glue = key.failed ? (struct span){0} : arena_copy(arena, buffer_span(&key));
    buffer_release(&key);
    return glue;
}

/* One object per entry of a struct; with `in_list`, a comma after each. */
static enum status join_objects(const struct json_writer *writer, const struct vector *vector,
                                bool in_list, struct joined *joined)
{
    size_t count = vector->field->child_count;
    struct column_text *members = ARENA_ARRAY(writer->arena, struct column_text, count);
    struct span *glue = ARENA_ARRAY(writer->arena, struct span, count + 1);
    if (!members || !glue)
        return arena_error(writer->arena, writer->error);
    for (size_t i = 0; i < count; i++) {
        glue[i] = member_glue(writer->arena, vector->field->children[i].name, i);
        if (!glue[i].data)
            return arena_error(writer->arena, writer->error);
        TRY(double_if_needed(writer, &glue[i], 1));
        TRY(write_column(writer, vector->children[i], false, &members[i]));
    }
    glue[count] = count ? PADDED("},") : PADDED("{},");
    glue[count].size -= !in_list;
    return join(writer, members, glue, count, vector->entries, joined);
}

/* The elements of all lists, or the pairs of all maps, each with a comma after it. */
static enum status join_elements(const struct json_writer *writer, const struct vector *vector,
                                 struct joined *joined)
{
    const struct vector *first = &vector->children[0];
    struct column_text columns[2];
    if (vector->field->shape == SHAPE_MAP) {
        const struct span glue[] = {PADDED(""), PADDED(":"), PADDED(",")};
        TRY(write_column(writer, *first, true, &columns[0]));
        TRY(write_column(writer, vector->children[1], false, &columns[1]));
        return join(writer, columns, glue, 2, first->rows, joined);
    }
    if (first->field->shape == SHAPE_STRUCT && !first->slots)
        return join_objects(writer, first, true, joined);

    const struct span glue[] = {PADDED(""), PADDED(",")};
    TRY(write_column(writer, *first, false, &columns[0]));
    return join(writer, columns, glue, 1, first->rows, joined);
}

/* A list's elements lie side by side, so its text is one more copy, and no loop over them. */
static enum status write_collections(const struct json_writer *writer, const struct vector *vector,
                                     bool quoted, struct span *cells)
{
    struct joined joined = {0};
    TRY(join_elements(writer, vector, &joined));
    for (size_t i = 0; i < vector->entries; i++) {
        cells[i] = rows_between(&joined, vector->offsets[i], vector->offsets[i + 1]);
        cells[i].size -= cells[i].size > 0;
    }
    bool map = vector->field->shape == SHAPE_MAP;
    struct span before = map ? PADDED("\"{") : PADDED("\"["),
                after = map ? PADDED("}\"") : PADDED("]\"");
    before.data += !quoted;
    before.size = after.size = 1 + quoted;
    return join_enclose(before, after, cells, vector->entries, writer->arena, writer->error);
}

static enum status write_entries(const struct json_writer *writer, const struct vector *vector,
                                 struct span *cells)
{
    if (!vector->entries)
        return OK;
    switch (vector->field->shape) {
    case SHAPE_LEAF:
        return write_scalars(writer, &vector->field->type, vector->values, vector->entries, cells);
    case SHAPE_VARIANT:
        TRY(variant_write(vector, writer->options, writer->arena, cells, writer->error));
        return double_if_needed(writer, cells, vector->entries);
    case SHAPE_LIST:
    case SHAPE_MAP:
        return write_collections(writer, vector, false, cells);
    case SHAPE_STRUCT:
        break;
    }
    struct joined joined = {0};
    TRY(join_objects(writer, vector, false, &joined));
    for (size_t i = 0; i < vector->entries; i++)
        cells[i] = rows_between(&joined, i, i + 1);
    return OK;
}

enum status json_write(const struct vector *vector, const struct scalar_options *options,
                       struct arena *arena, struct span *cells, struct error *error)
{
    return write_entries(&(struct json_writer){options, arena, error, false}, vector, cells);
}

enum status json_write_quoted(const struct vector *vector, const struct scalar_options *options,
                              struct arena *arena, struct span *cells, struct error *error)
{
    return write_collections(&(struct json_writer){options, arena, error, true}, vector, true,
                             cells);
}
