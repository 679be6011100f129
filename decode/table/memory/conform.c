#include "table/memory/conform.h"

#include <float.h>

#include "value/literal.h"
#include "value/numeral.h"
#include "value/plain_text.h"
#include "value/rank.h"

const struct field conform_nearest_double = {.type = {TYPE_FLOAT, .physical = PHYSICAL_DOUBLE}};

enum status conform_schema(const struct field *field, struct arena *arena, struct field *out,
                           struct error *error)
{
    struct field made = *field;
    made.origin = ORIGIN_SUPPLIED_CHILD; /* so that no selector looks through a derived field */
    if (field->shape == SHAPE_VARIANT) {
        made.shape = SHAPE_LEAF;
        made.type = (struct type){.kind = TYPE_JSON_TEXT, .physical = PHYSICAL_BYTE_ARRAY};
        made.child_count = 0;
    }
    struct field *children = ARENA_ARRAY(arena, struct field, made.child_count);
    if (!children)
        return arena_error(arena, error);
    for (size_t i = 0; i < made.child_count; i++)
        TRY(conform_schema(&field->children[i], arena, &children[i], error));
    made.children = children;
    *out = made;
    return OK;
}

bool conform_keeps_values(const struct type *a, const struct type *b)
{
    return a->kind == b->kind && a->physical == b->physical && type_width(a) == type_width(b) &&
           a->scale == b->scale && a->unit == b->unit && a->signed_parts == b->signed_parts &&
           a->infinities == b->infinities;
}

static bool converts_by_rank(const struct type *from, const struct type *to)
{
    return from->kind == to->kind && from->kind != TYPE_FLOAT && from->scale == to->scale &&
           rank_exists(from) && rank_exists(to) && to->physical != PHYSICAL_INT96;
}

static int64_t ticks_per_second(const struct type *type)
{
    return type->physical == PHYSICAL_INT96 ? NANOS_PER_SECOND : unit_per_second(type->unit);
}

/* The quick way, for what lakes hold most: narrower integers and decimals, and INT96. */
static bool convert_ranks(const struct vector *vector, const struct type *to, uint8_t *out)
{
    const struct type *from = &vector->field->type;
    int64_t factor = MAX(ticks_per_second(to) / ticks_per_second(from), 1);
    int64_t divisor = MAX(ticks_per_second(from) / ticks_per_second(to), 1);
    struct rank_range limits = rank_limits(to);
    rank_t infinity = rank_limits(from).high;
    size_t width = type_width(to);
    for (size_t i = 0; i < vector->entries; i++) {
        rank_t stored = rank_of(from, type_bytes(from, vector->values, i).data);
        rank_t rank = divisor > 1 ? stored / divisor : stored * factor;
        bool infinite = from->infinities && (stored == infinity || stored == -infinity);
        if (infinite)
            rank = stored < 0 ? -limits.high : limits.high;
        else if ((divisor > 1 && rank * divisor != stored) || !rank_is_within(rank, limits))
            return false;
        if (infinite != is_infinite(to, (int64_t)rank))
            return false;
        memcpy(out + i * width, rank_to_value(to, rank).bytes, width);
    }
    return true;
}

static enum status fail_to_fit(const struct field *wanted, struct error *error)
{
    return FAIL(error, ERR_UNSUPPORTED,
                "column %.*s: a value does not fit the type that the table's other files have; "
                "leave the column out with select/, or read one file at a time",
                SPAN_PRINT(wanted->name));
}

/* The quick way for a column that pandas has saved as floats in the files where it has nulls. */
static bool convert_small_integers(const struct vector *vector, const struct type *to, uint8_t *out)
{
    const struct type *from = &vector->field->type;
    const int64_t most = (int64_t)1 << DBL_MANT_DIG;
    if (from->kind != TYPE_SIGNED || from->physical == PHYSICAL_FIXED ||
        to->physical != PHYSICAL_DOUBLE)
        return false;
    for (size_t i = 0; i < vector->entries; i++) {
        int64_t integer = type_integer(from, vector->values, i);
        if (integer < -most || integer > most)
            return false;
        memcpy(out + i * sizeof(double), &(double){(double)integer}, sizeof(double));
    }
    return true;
}

/* Parsing rounds to a float without a word. */
static enum status check_unrounded(const struct span *texts, const void *floats, size_t count,
                                   const struct field *wanted, struct arena *arena,
                                   struct error *error)
{
    struct span *shown = ARENA_ARRAY(arena, struct span, count);
    if (!shown)
        return arena_error(arena, error);
    TRY(scalar_write(&wanted->type, &(struct scalar_options){0}, floats, count, arena, shown,
                     error));
    for (size_t i = 0; i < count; i++) {
        struct numeral before, after;
        if (numeral_parse(texts[i], &before) && numeral_parse(shown[i], &after) &&
            numeral_compare(&before, &after) != 0)
            return fail_to_fit(wanted, error);
    }
    return OK;
}

/* Through the text, so that a FLOAT which shows 8.57 becomes the DOUBLE that shows 8.57. */
static enum status convert_texts(const struct vector *vector, const struct field *wanted,
                                 struct arena *arena, uint8_t *out, struct error *error)
{
    struct span *texts = ARENA_ARRAY(arena, struct span, vector->entries);
    if (!texts)
        return arena_error(arena, error);
    TRY(scalar_write(&vector->field->type, &(struct scalar_options){0}, vector->values,
                     vector->entries, arena, texts, error));
    size_t width = type_width(&wanted->type);
    for (size_t i = 0; i < vector->entries; i++) {
        const void *value = NULL;
        enum status status = literal_parse(&wanted->type, texts[i], arena, &value, error);
        if (status != OK)
            return status == ERR_CORRUPT ? fail_to_fit(wanted, error) : status;
        memcpy(out + i * width, value, width);
    }
    if (wanted->type.kind != TYPE_FLOAT || wanted == &conform_nearest_double)
        return OK;
    return check_unrounded(texts, out, vector->entries, wanted, arena, error);
}

static enum status convert(struct vector *vector, const struct field *wanted,
                           const struct scalar_options *options, struct arena *arena,
                           struct error *error)
{
    const struct type *to = &wanted->type;
    bool is_text = to->kind == TYPE_STRING || to->kind == TYPE_JSON_TEXT;
    if (is_text && to->physical == PHYSICAL_BYTE_ARRAY) {
        struct span *texts = NULL;
        TRY(plain_text_of_entries(vector, options, arena, &texts, error));
        vector->values = texts;
        return OK;
    }
    if (vector->field->shape != SHAPE_LEAF)
        return fail_to_fit(wanted, error);

    uint8_t *out = arena_alloc(arena, vector->entries, type_width(to));
    if (!out)
        return arena_error(arena, error);
    if (converts_by_rank(&vector->field->type, to)) {
        if (!convert_ranks(vector, to, out))
            return fail_to_fit(wanted, error);
    } else if (!convert_small_integers(vector, to, out)) {
        TRY(convert_texts(vector, wanted, arena, out, error));
    }
    vector->values = out;
    return OK;
}

enum status conform_leaf(struct vector *vector, const struct field *wanted,
                         const struct scalar_options *options, struct arena *arena,
                         struct error *error)
{
    const struct field *field = vector->field;
    if (vector->entries &&
        (field->shape != SHAPE_LEAF || !conform_keeps_values(&field->type, &wanted->type))) {
        /* Only values that rows hold may fail. */
        TRY(vector_compact(vector, arena, vector, error));
        TRY(convert(vector, wanted, options, arena, error));
    }
    vector->field = wanted;
    return OK;
}
