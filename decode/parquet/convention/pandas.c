/* pandas describes its frame in JSON: the index, and each column's dtype. */
#include <math.h>

#include "parquet/convention/convention.h"
#include "value/conversion.h"

#define KEY "pandas"

/* How pyarrow's text starts if the frame's index has no name. */
#define INDEXES "{\"index_columns\": ["
#define UNNAMED_RANGE INDEXES "{\"kind\": \"range\", \"name\": null"

/* Doubles hold integers up to here. */
#define EXACT_LIMIT 0x1p53

struct range_index {
    int64_t start;
    int64_t step;
};

/* The argument is a range_index, and the values are row numbers, which count from 1. */
static enum status count_through(const struct field *field, const void *values, size_t count,
                                 void *out, struct error *error)
{
    (void)error;
    uint64_t start = load_u64(field->argument.data, 0);
    uint64_t step = load_u64(field->argument.data, 1);
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)out)[i] = start + (load_u64(values, i) - 1) * step;
    return OK;
}

static const struct conversion from_row_numbers = {{"range", conversion_apply}, count_through};

static bool read_integer(const json_t *object, const char *key, int64_t *integer)
{
    const json_t *number = json_object_get(object, key);
    bool is_exact = json_is_real(number) && fabs(json_real_value(number)) < EXACT_LIMIT;
    *integer = is_exact ? (int64_t)json_real_value(number) : json_integer_value(number);
    return is_exact || json_is_integer(number);
}

/* Each file of a partitioned frame has the range of the whole, which does not fit it. */
static bool read_range(const json_t *index, uint64_t rows, struct range_index *range)
{
    int64_t stop;
    if (!read_integer(index, "start", &range->start) || !read_integer(index, "stop", &stop) ||
        !read_integer(index, "step", &range->step) || !range->step)
        return false;
    __int128 length =
        ((__int128)stop - range->start + range->step - (range->step > 0 ? 1 : -1)) / range->step;
    return MAX(length, 0) == rows;
}

/* The name that pyarrow would give the index if it stored it. */
static struct span name_index(const json_t *name, const struct field *root, struct arena *arena)
{
    struct span text = json_text(name);
    char written[200];
    if (!text.data) {
        size_t size = json_dumpb(name, written, sizeof written, JSON_ENCODE_ANY);
        text = (struct span){(const uint8_t *)written, size <= sizeof written ? size : 0};
    }
    return field_child(root, text) ? SPAN_LITERAL("__index_level_0__") : arena_copy(arena, text);
}

static enum status add_range_index(struct adjuster *adjuster, const json_t *index)
{
    struct footer *footer = adjuster->footer;
    const json_t *name = json_object_get(index, "name");
    if (!span_is(json_text_at(index, "kind"), "range") || !name || json_is_null(name))
        return OK;
    struct range_index range;
    if (!read_range(index, footer->rows, &range))
        return adjuster_remark(adjuster,
                               "The " KEY " index does not fit the rows, and is ignored.");

    struct field *root = &footer->root;
    struct field *columns = ARENA_ARRAY(&footer->arena, struct field, root->child_count + 1);
    struct field column = {
        .name = name_index(name, root, &footer->arena),
        .id = FIELD_NO_ID,
        .type = {TYPE_SIGNED, PHYSICAL_INT64, .precision = 64},
        .origin = ORIGIN_ROW_NUMBER,
        .argument = arena_copy(&footer->arena, (struct span){(uint8_t *)&range, sizeof range}),
    };
    if (!columns || !column.name.data || !column.argument.data)
        return arena_error(&footer->arena, adjuster->error);
    TRY(field_derive(&column, &from_row_numbers.derivation, column.type, &footer->arena,
                     adjuster->error));
    memcpy(columns, root->children, root->child_count * sizeof *columns);
    columns[root->child_count++] = column;
    root->children = columns;
    return OK;
}

/*
 * fastparquet converts nanoseconds to the microseconds that it declares, but stores seconds and
 * milliseconds as they are.
 */
static int32_t scale_of_timedelta(const struct footer *footer, const struct type *stored,
                                  struct span dtype)
{
    if (footer_writer_is(footer, "fastparquet") && span_is(dtype, "timedelta64[s]"))
        return 0;
    if (footer_writer_is(footer, "fastparquet") && span_is(dtype, "timedelta64[ms]"))
        return 3;
    return type_unit_digits(stored->unit);
}

static enum status adjust_column(struct adjuster *adjuster, struct field *field,
                                 const json_t *column)
{
    struct type *type = &field->type;
    struct span dtype = json_text_at(column, "numpy_type");
    if (is_stored_as(field, TYPE_TIME, PHYSICAL_INT64) && span_starts_with(dtype, "timedelta64"))
        *type = type_of_duration(scale_of_timedelta(adjuster->footer, type, dtype));
    if (type->kind != TYPE_TIMESTAMP)
        return OK;

    /* Old writers had only the legacy timestamp types, which claim UTC for any column. */
    struct span zone = json_text_at(json_object_get(column, "metadata"), "timezone");
    if (zone.data || span_is(json_text_at(column, "pandas_type"), "datetime"))
        type->utc = zone.data != NULL;
    return zone.data ? adjuster_find_zone(adjuster, zone, &type->zone) : OK;
}

static enum status adjust_frame(struct adjuster *adjuster, const json_t *frame)
{
    if (!adjuster->has_arrow_schema)
        TRY(adjuster_each_described(adjuster, &adjuster->footer->root,
                                    json_object_get(frame, "columns"), "name", adjust_column));
    const json_t *indexes = json_object_get(frame, "index_columns");
    return json_array_size(indexes) == 1 ? add_range_index(adjuster, json_array_get(indexes, 0))
                                         : OK;
}

enum status convention_pandas(struct adjuster *adjuster)
{
    struct span text = footer_value(adjuster->footer, KEY);
    if (adjuster->has_arrow_schema &&
        (json_plainly_lacks(text, INDEXES, "\"range\"") ||
         json_plainly_lacks(text, UNNAMED_RANGE, "}, {\"kind\": \"range\"")))
        return OK;
    return adjuster_use_json(adjuster, KEY, adjust_frame);
}
