/* pandas describes its frame in JSON: the index, and each column's dtype. */
#include <math.h>
#include <stdio.h>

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

/* The name that pyarrow would give a level of the index if it stored it. */
static struct span name_level(const json_t *name, size_t level, const struct field *root,
                              struct arena *arena)
{
    struct span text = json_span(name);
    char written[200];
    if (!text.data) {
        size_t size = json_dumpb(name, written, sizeof written, JSON_ENCODE_ANY);
        text = (struct span){(const uint8_t *)written, size <= sizeof written ? size : 0};
    }
    if (field_child(root, text)) {
        snprintf(written, sizeof written, "__index_level_%zu__", level);
        text = span_of(written);
    }
    return arena_copy(arena, text);
}

static enum status make_range_column(struct adjuster *adjuster, struct span name,
                                     struct range_index range, struct field *column)
{
    struct arena *arena = &adjuster->footer->arena;
    *column = (struct field){
        .name = name,
        .id = FIELD_NO_ID,
        .type = TYPE_OF_INT64,
        .origin = ORIGIN_ROW_NUMBER,
        .argument = arena_copy(arena, (struct span){(const uint8_t *)&range, sizeof range}),
    };
    if (!column->name.data || !column->argument.data)
        return arena_error(arena, adjuster->error);
    return field_derive(column, &from_row_numbers.derivation, column->type, arena, adjuster->error);
}

/* Puts `column` before the last `later` ones. */
static enum status insert_column(struct adjuster *adjuster, const struct field *column,
                                 size_t later)
{
    struct field *root = &adjuster->footer->root;
    struct field *columns =
        ARENA_ARRAY(&adjuster->footer->arena, struct field, root->child_count + 1);
    if (!columns)
        return arena_error(&adjuster->footer->arena, adjuster->error);
    size_t earlier = root->child_count - later;
    memcpy(columns, root->children, earlier * sizeof *columns);
    columns[earlier] = *column;
    memcpy(columns + earlier + 1, root->children + earlier, later * sizeof *columns);
    root->children = columns;
    root->child_count++;
    return OK;
}

/* The levels of an index are the last columns, in order. Any of them may be a range instead. */
static enum status add_ranges(struct adjuster *adjuster, const json_t *levels)
{
    struct footer *footer = adjuster->footer;
    const struct field *root = &footer->root;
    size_t later = 0;
    for (size_t level = json_array_size(levels); level--;) {
        const json_t *index = json_array_get(levels, level);
        const json_t *name = json_object_get(index, "name");
        if (json_is_string(index) && later < root->child_count)
            later +=
                span_equal(root->children[root->child_count - 1 - later].name, json_span(index));
        if (!span_is(json_span_at(index, "kind"), "range") || !name || json_is_null(name))
            continue;
        struct range_index range;
        if (!read_range(index, footer->rows, &range))
            return adjuster_remark(adjuster,
                                   "The " KEY " index does not fit the rows, and is ignored.");
        struct field column;
        TRY(make_range_column(adjuster, name_level(name, level, root, &footer->arena), range,
                              &column));
        TRY(insert_column(adjuster, &column, later++));
    }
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
    struct span dtype = json_span_at(column, "numpy_type");
    if (is_stored_as(field, TYPE_TIME, PHYSICAL_INT64) && span_starts_with(dtype, "timedelta64"))
        *type = type_of_duration(scale_of_timedelta(adjuster->footer, type, dtype));
    if (type->kind != TYPE_TIMESTAMP)
        return OK;

    /* Old writers had only the legacy timestamp types, which claim UTC for any column. */
    struct span zone = json_span_at(json_object_get(column, "metadata"), "timezone");
    if (zone.data || span_is(json_span_at(column, "pandas_type"), "datetime"))
        type->utc = zone.data != NULL;
    return zone.data ? adjuster_find_zone(adjuster, zone, &type->zone) : OK;
}

static enum status adjust_frame(struct adjuster *adjuster, const json_t *frame)
{
    if (!adjuster->has_arrow_schema)
        TRY(adjuster_each_described(adjuster, &adjuster->footer->root,
                                    json_object_get(frame, "columns"), "field_name",
                                    adjust_column));
    return add_ranges(adjuster, json_object_get(frame, "index_columns"));
}

enum status convention_pandas(struct adjuster *adjuster)
{
    struct span text = footer_value(adjuster->footer, KEY);
    if (adjuster->has_arrow_schema && (json_plainly_lacks(text, INDEXES, "\"range\"") ||
                                       json_plainly_lacks(text, UNNAMED_RANGE, "\"range\"")))
        return OK;
    return adjuster_use_json(adjuster, KEY, adjust_frame);
}
