/* pyarrow, Polars and arrow-rs keep their own schema, for the types that Parquet lacks. */
#include <inttypes.h>

#include "base/base64.h"
#include "parquet/convention/arrow_schema.h"
#include "parquet/convention/convention.h"
#include "value/calendar.h"
#include "value/conversion.h"

#define KEY "ARROW:schema"
#define WIDE_BYTES 16 /* of a UUID, and of Polars' longest integers */
#define WIDE_DIGITS 39
#define MAX_PERIOD_METADATA_BYTES 256

static enum status to_booleans(const struct field *field, const void *values, size_t count,
                               void *out, struct error *error)
{
    (void)field;
    (void)error;
    for (size_t i = 0; i < count; i++)
        ((uint8_t *)out)[i] = (uint8_t)load_i32(values, i) != 0;
    return OK;
}

/* An unsigned one gets a leading zero byte, as decimals are signed. */
static enum status to_big_endian(const struct field *field, const void *values, size_t count,
                                 void *out, struct error *error)
{
    (void)error;
    size_t width = field->type.length;
    uint8_t *next = out;
    for (size_t i = 0; i < count; i++, next += width) {
        const uint64_t halves[] = {__builtin_bswap64(load_u64(values, 2 * i + 1)),
                                   __builtin_bswap64(load_u64(values, 2 * i))};
        next[0] = 0;
        memcpy(next + width - sizeof halves, halves, sizeof halves);
    }
    return OK;
}

static enum status seconds_to_millis(const struct field *field, const void *values, size_t count,
                                     void *out, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        int64_t seconds = type_integer(&field->input->type, values, i);
        if (__builtin_mul_overflow(seconds, 1000, (int64_t *)out + i))
            return FAIL(error, ERR_CORRUPT, "%" PRId64 " seconds are out of range", seconds);
    }
    return OK;
}

static enum status millis_to_days(const struct field *field, const void *values, size_t count,
                                  void *out, struct error *error)
{
    (void)field;
    for (size_t i = 0; i < count; i++) {
        int64_t days = floor_divide(load_i64(values, i), (int64_t)SECONDS_PER_DAY * 1000);
        if (days != (int32_t)days)
            return FAIL(error, ERR_CORRUPT, "day %" PRId64 " is out of range", days);
        ((int32_t *)out)[i] = (int32_t)days;
    }
    return OK;
}

static const struct conversion from_bool8 = {{"bool8", conversion_apply}, to_booleans};
static const struct conversion from_int128 = {{"int128", conversion_apply}, to_big_endian};
static const struct conversion from_seconds = {{"seconds", conversion_apply}, seconds_to_millis};
static const struct conversion from_date64 = {{"date64", conversion_apply}, millis_to_days};

static bool is_wide(const struct field *field)
{
    return is_stored_as(field, TYPE_BINARY, PHYSICAL_FIXED) && field->type.length == WIDE_BYTES;
}

static enum status adjust_int128(struct adjuster *adjuster, struct field *field, bool is_signed)
{
    if (!is_wide(field))
        return adjuster_misfit(adjuster, KEY, field);
    struct type type = {TYPE_DECIMAL, PHYSICAL_FIXED, .length = WIDE_BYTES + !is_signed,
                        .precision = WIDE_DIGITS, .annotation = is_signed ? "int128" : "uint128"};
    return adjuster_derive(adjuster, field, &from_int128.derivation, type);
}

/* Parquet has no unit of seconds. pyarrow stores milliseconds, and arrow-rs plain integers. */
static enum status adjust_seconds(struct adjuster *adjuster, struct field *field,
                                  const struct arrow_field *arrow, enum type_kind kind)
{
    if (field->type.kind != TYPE_SIGNED || arrow->unit != ARROW_SECONDS)
        return OK;
    struct type type = {kind, PHYSICAL_INT64, .unit = UNIT_MILLIS, .utc = arrow->zone.size > 0};
    return adjuster_derive(adjuster, field, &from_seconds.derivation, type);
}

static enum status adjust_timestamp(struct adjuster *adjuster, struct field *field,
                                    const struct arrow_field *arrow)
{
    TRY(adjust_seconds(adjuster, field, arrow, TYPE_TIMESTAMP));
    struct type *type = &field->type;
    if (!arrow->zone.size)
        return OK;
    /* INT96 cannot say that it is in UTC, and early arrow-rs did not. */
    if (type->kind != TYPE_TIMESTAMP)
        return adjuster_misfit(adjuster, KEY, field);
    type->utc = true;
    return adjuster_find_zone(adjuster, arrow->zone, &type->zone);
}

static enum status adjust_leaf(struct adjuster *adjuster, struct field *field,
                               const struct arrow_field *arrow)
{
    bool is_int64 = is_stored_as(field, TYPE_SIGNED, PHYSICAL_INT64);
    switch (arrow->type) {
    case ARROW_INT:
        return arrow->bits == 8 * WIDE_BYTES ? adjust_int128(adjuster, field, arrow->is_signed)
                                             : OK;
    case ARROW_DATE:
        return is_int64 ? adjuster_derive(adjuster, field, &from_date64.derivation,
                                          (struct type){TYPE_DATE, .physical = PHYSICAL_INT32})
                        : OK;
    case ARROW_TIME:
        return adjust_seconds(adjuster, field, arrow, TYPE_TIME);
    case ARROW_TIMESTAMP:
        return adjust_timestamp(adjuster, field, arrow);
    case ARROW_INTERVAL:
        field->type.signed_parts = field->type.kind == TYPE_INTERVAL;
        return OK;
    case ARROW_DURATION:
        if (!is_int64)
            return adjuster_misfit(adjuster, KEY, field);
        field->type = type_of_duration(3 * (int32_t)arrow->unit);
        return OK;
    default:
        return OK;
    }
}

/* The metadata is {"freq": "M"}. Leaves the field as it is if that is not a frequency. */
static enum status adjust_period(struct field *field, struct span metadata, struct error *error)
{
    struct cursor in = cursor_over(metadata);
    in.left = MIN(in.left, MAX_PERIOD_METADATA_BYTES);
    json_t *document;
    enum status status = json_parse(&in, 0, &document, error);
    if (status != OK)
        return status == ERR_CORRUPT ? OK : status;
    struct type type = {TYPE_PERIOD, .physical = PHYSICAL_INT64};
    if (frequency_parse(json_span_at(document, "freq"), &type.frequency))
        field->type = type;
    json_decref(document);
    return OK;
}

/* Sets `*shown` if the field's type now says all that the extension does. */
static enum status adjust_extension(struct adjuster *adjuster, struct field *field,
                                    const struct arrow_field *arrow, bool *shown)
{
    struct span name = arrow->extension;
    struct type *type = &field->type;
    if (span_is(name, "arrow.bool8") && is_stored_as(field, TYPE_SIGNED, PHYSICAL_INT32)) {
        *shown = true;
        return adjuster_derive(adjuster, field, &from_bool8.derivation,
                               (struct type){TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN});
    }
    if (span_is(name, "pandas.period") && is_stored_as(field, TYPE_SIGNED, PHYSICAL_INT64)) {
        TRY(adjust_period(field, arrow->extension_metadata, adjuster->error));
        *shown = type->kind == TYPE_PERIOD;
    } else if (span_is(name, "geoarrow.wkb") || span_is(name, "ogc.wkb")) {
        if (is_stored_as(field, TYPE_BINARY, PHYSICAL_BYTE_ARRAY))
            type->kind = TYPE_GEOMETRY;
        *shown = type->kind == TYPE_GEOMETRY;
    } else if (span_is(name, "arrow.uuid")) {
        if (is_wide(field))
            type->kind = TYPE_UUID;
        *shown = type->kind == TYPE_UUID;
    } else if (span_is(name, "arrow.json") && type->kind == TYPE_STRING) {
        type->annotation = "json";
        *shown = true;
    } else if (span_is(name, "arrow.parquet.variant") && could_be_variant(field)) {
        field->shape = SHAPE_VARIANT;
        *shown = true;
    }
    return OK;
}

static enum shape shape_of(const struct arrow_field *arrow)
{
    switch (arrow->type) {
    case ARROW_STRUCT:
        return SHAPE_STRUCT;
    case ARROW_LIST:
    case ARROW_LARGE_LIST:
    case ARROW_FIXED_SIZE_LIST:
    case ARROW_LIST_VIEW:
    case ARROW_LARGE_LIST_VIEW:
        return SHAPE_LIST;
    case ARROW_MAP:
        return SHAPE_MAP;
    default:
        return SHAPE_LEAF;
    }
}

/* The Arrow field whose children are those of `field`, or NULL if the two differ in shape. */
static const struct arrow_field *find_counterpart(const struct field *field,
                                                  const struct arrow_field *arrow)
{
    if (arrow->type == ARROW_RUN_END_ENCODED && arrow->child_count == 2)
        arrow = &arrow->children[1];
    enum shape shape = field->shape == SHAPE_VARIANT ? SHAPE_STRUCT : field->shape;
    if (shape != shape_of(arrow))
        return NULL;
    if (shape == SHAPE_MAP && arrow->child_count == 1)
        arrow = &arrow->children[0];
    if (field->child_count != arrow->child_count)
        return NULL;
    for (size_t i = 0; shape == SHAPE_STRUCT && i < field->child_count; i++) {
        if (!span_equal(field->children[i].name, arrow->children[i].name))
            return NULL;
    }
    return arrow;
}

static enum status adjust_field(struct adjuster *adjuster, struct field *field,
                                const struct arrow_field *arrow)
{
    /* A logical type that we do not know may have changed what the bytes mean. */
    if (field->shape == SHAPE_LEAF && adjuster_leaf(adjuster, field)->untrusted)
        return OK;
    const struct arrow_field *counterpart = find_counterpart(field, arrow);
    if (!counterpart)
        return adjuster_misfit(adjuster, KEY, field);
    for (size_t i = 0; i < field->child_count; i++)
        TRY(adjust_field(adjuster, adjustable_child(field, i), &counterpart->children[i]));
    if (field->shape == SHAPE_LEAF)
        TRY(adjust_leaf(adjuster, field, counterpart));
    if (!arrow->extension.size)
        return OK;

    bool shown = false;
    TRY(adjust_extension(adjuster, field, arrow, &shown));
    return shown ? OK : adjuster_name_extension(adjuster, field, arrow->extension);
}

static enum status adjust_schema(struct adjuster *adjuster, struct span text, struct arena *scratch)
{
    uint8_t *message = arena_alloc(scratch, text.size, 1);
    if (!message)
        return arena_error(scratch, adjuster->error);
    size_t size = 0;
    struct arrow_field root;
    enum status status = ERR_CORRUPT;
    if (base64_decode(text, message, &size))
        status = arrow_schema_parse((struct span){message, size}, scratch, &root, adjuster->error);
    if (status == ERR_CORRUPT)
        return adjuster_remark(adjuster, "The " KEY " metadata is damaged, and is ignored.");
    TRY(status);
    if (!find_counterpart(&adjuster->footer->root, &root))
        return adjuster_remark(adjuster, "The " KEY " metadata has other columns, and is ignored.");
    adjuster->has_arrow_schema = true;
    return adjust_field(adjuster, &adjuster->footer->root, &root);
}

enum status convention_arrow(struct adjuster *adjuster)
{
    struct span text = footer_value(adjuster->footer, KEY);
    if (!text.data)
        return OK;
    struct arena scratch = {.limit = adjuster->footer->arena.limit};
    enum status status = adjust_schema(adjuster, text, &scratch);
    arena_release(&scratch);
    return status;
}
