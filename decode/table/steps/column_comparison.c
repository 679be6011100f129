#include "table/steps/column_comparison.h"

#include "table/steps/lower_bound.h"
#include "table/steps/predicate.h"
#include "value/numeral.h"
#include "value/plain_text.h"
#include "value/zone.h"

#define INT64_DIGITS 18
#define DOUBLE_DIGITS 15 /* a number of so many digits is printed as it was once it is a double */

/* Types of one family can be compared. */
enum family {
    FAMILY_UNORDERED,
    FAMILY_BOOLEAN,
    FAMILY_NUMBER,
    FAMILY_MOMENT,
    FAMILY_TIME,
    FAMILY_PERIOD,
    FAMILY_UUID,
    FAMILY_BYTES,
};

static enum family family_of(const struct field *field)
{
    if (field->shape != SHAPE_LEAF)
        return FAMILY_UNORDERED;
    switch (field->type.kind) {
    case TYPE_BOOLEAN:
        return FAMILY_BOOLEAN;
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
    case TYPE_FLOAT:
    case TYPE_DECIMAL:
        return FAMILY_NUMBER;
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return FAMILY_MOMENT;
    case TYPE_TIME:
        return FAMILY_TIME;
    case TYPE_PERIOD:
        return FAMILY_PERIOD;
    case TYPE_UUID:
        return FAMILY_UUID;
    case TYPE_STRING:
    case TYPE_BINARY:
        return FAMILY_BYTES;
    default:
        return FAMILY_UNORDERED;
    }
}

static bool may_be_numerals(const struct field *a, const struct field *b)
{
    return type_may_be_numeral(&a->type) || type_may_be_numeral(&b->type);
}

bool columns_are_comparable(enum relation relation, const struct field *a, const struct field *b)
{
    if (family_of(a) == FAMILY_UNORDERED || family_of(b) == FAMILY_UNORDERED)
        return family_of(a) == family_of(b) && relation_is_equality(relation);
    if (family_of(a) == FAMILY_PERIOD && family_of(b) == FAMILY_PERIOD)
        return type_reads_alike(&a->type, &b->type);
    return family_of(a) == family_of(b) || may_be_numerals(a, b);
}

static bool accepts_nan(enum relation relation, bool both_are_nan)
{
    return relation == (both_are_nan ? RELATION_EQUAL : RELATION_UNEQUAL);
}

/* By rank */

static int32_t scale_of(const struct type *type)
{
    return type->kind == TYPE_DECIMAL ? type->scale : 0;
}

static int64_t ten_to(int32_t digits)
{
    int64_t power = 1;
    while (digits-- > 0)
        power *= 10;
    return power;
}

/* Spares the text of both sides: short numbers become doubles if `other` has those. */
static enum status widen_to_doubles(struct vector *vector, const struct field *other,
                                    struct arena *arena, struct error *error)
{
    struct type type = vector->field->type;
    if (other->type.physical != PHYSICAL_DOUBLE || type.kind == TYPE_FLOAT || !rank_exists(&type) ||
        scale_of(&type) < 0 || scale_of(&type) > DOUBLE_DIGITS)
        return OK;
    double *doubles = ARENA_ARRAY(arena, double, vector->entries);
    if (!doubles)
        return arena_error(arena, error);
    struct rank_range exact = {-ten_to(DOUBLE_DIGITS), ten_to(DOUBLE_DIGITS)};
    double divisor = (double)ten_to(scale_of(&type));
    for (size_t i = 0; i < vector->entries; i++) {
        rank_t rank = rank_of(&type, type_bytes(&type, vector->values, i).data);
        if (!rank_is_within(rank, exact))
            return OK;
        doubles[i] = (double)(int64_t)rank / divisor;
    }
    vector->field = other;
    vector->values = doubles;
    return OK;
}

/* What the ranks of `type` are multiplied by to compare them with the other's; 0 if nothing. */
static int64_t rank_factor(enum family family, const struct type *type, const struct type *other)
{
    if (!rank_exists(type))
        return 0;
    if (family == FAMILY_MOMENT || family == FAMILY_TIME)
        return nanos_per_rank(type);
    if (family == FAMILY_PERIOD)
        return type_reads_alike(type, other);
    if (type->kind == TYPE_FLOAT || other->kind == TYPE_FLOAT)
        return type->kind == other->kind && type->physical == other->physical;

    int32_t digits = scale_of(other) - scale_of(type);
    return digits <= (type_width(type) <= sizeof(int64_t) ? INT64_DIGITS : 0) ? ten_to(digits) : 0;
}

/* Against a date or a wall clock, an instant counts as the time that it is printed with. */
static const struct time_zone *zone_to_apply(const struct type *type, const struct type *other,
                                             const struct scalar_options *options)
{
    bool both_are_instants = other->kind == TYPE_TIMESTAMP && other->utc;
    return both_are_instants ? NULL : scalar_zone(type, options);
}

/* By entry, and then any rank for null. */
static const rank_t *ranks_of_entries(const struct vector *vector, int64_t factor,
                                      const struct time_zone *zone, struct arena *arena)
{
    struct type type = vector->field->type;
    const uint8_t *values = vector->values;
    size_t count = vector->entries;
    rank_t *ranks = ARENA_ARRAY(arena, rank_t, count + 1);
    if (!ranks)
        return NULL;
    ranks[count] = 0;
    if (type.kind != TYPE_UNSIGNED &&
        (type.physical == PHYSICAL_INT32 || type.physical == PHYSICAL_INT64)) {
        for (size_t i = 0; i < count; i++)
            ranks[i] = (rank_t)type_integer(&type, values, i) * factor;
    } else {
        for (size_t i = 0, width = type_width(&type); i < count; i++)
            ranks[i] = rank_of(&type, values + i * width) * factor;
    }
    for (size_t i = 0; zone && i < count; i++) {
        int64_t seconds =
            (int64_t)(ranks[i] / NANOS_PER_SECOND) - (ranks[i] % NANOS_PER_SECOND < 0);
        ranks[i] += (rank_t)zone_offset(zone, seconds) * NANOS_PER_SECOND;
    }
    for (size_t i = 0; type.infinities && i < count; i++) {
        if (is_infinite(&type, type_integer(&type, values, i)))
            ranks[i] = (rank_t)instant_of_value(&type, values, i).seconds * NANOS_PER_SECOND;
    }
    return ranks;
}

static enum status compare_ranks(const struct condition *condition, const struct vector *a,
                                 const struct vector *b, const int64_t factors[2],
                                 struct arena *arena, uint8_t *restrict passes, struct error *error)
{
    const struct type *a_type = &a->field->type;
    const struct type *b_type = &b->field->type;
    const rank_t *a_ranks =
        ranks_of_entries(a, factors[0], zone_to_apply(a_type, b_type, condition->options), arena);
    const rank_t *b_ranks =
        ranks_of_entries(b, factors[1], zone_to_apply(b_type, a_type, condition->options), arena);
    if (!a_ranks || !b_ranks)
        return arena_error(arena, error);

    enum relation relation = condition->relation;
    bool is_float = a_type->kind == TYPE_FLOAT;
    struct rank_range numbers = rank_limits(a_type);
    for (size_t row = 0; row < a->rows; row++) {
        rank_t x = a_ranks[vector_entry(a, row)];
        rank_t y = b_ranks[vector_entry(b, row)];
        int nans = is_float ? !rank_is_within(x, numbers) + !rank_is_within(y, numbers) : 0;
        passes[row] &=
            nans ? accepts_nan(relation, nans == 2) : relation_accepts(relation, (x > y) - (x < y));
    }
    return OK;
}

/* By bytes or text */

/* 0 for a finite number, and 1 or -1 for the infinities. */
static int sign_of_infinity(struct span text)
{
    return span_is(text, "inf") - span_is(text, "-inf");
}

static bool numerals_pass(enum relation relation, struct span a, struct span b, bool are_numbers)
{
    struct numeral x;
    struct numeral y;
    if (numeral_parse(a, &x) && numeral_parse(b, &y))
        return relation_accepts(relation, numeral_compare(&x, &y));
    if (!are_numbers)
        return relation_accepts(relation, span_compare(a, b));
    if (span_is(a, "nan") || span_is(b, "nan"))
        return accepts_nan(relation, span_equal(a, b));
    return relation_accepts(relation, sign_of_infinity(a) - sign_of_infinity(b));
}

static void compare_bytes(enum relation relation, const struct vector *a, const struct vector *b,
                          uint8_t *passes)
{
    for (size_t row = 0; row < a->rows; row++) {
        if (!passes[row])
            continue;
        struct span x = type_bytes(&a->field->type, a->values, vector_entry(a, row));
        struct span y = type_bytes(&b->field->type, b->values, vector_entry(b, row));
        passes[row] = relation_accepts(relation, span_compare(x, y));
    }
}

static enum status compare_texts(const struct condition *condition, const struct vector *a,
                                 const struct vector *b, struct arena *arena, uint8_t *passes,
                                 struct error *error)
{
    struct span *a_texts = NULL;
    struct span *b_texts = NULL;
    TRY(plain_text_of_entries(a, condition->options, arena, &a_texts, error));
    TRY(plain_text_of_entries(b, condition->options, arena, &b_texts, error));
    bool are_numbers = family_of(a->field) == FAMILY_NUMBER && family_of(b->field) == FAMILY_NUMBER;
    bool as_numerals = are_numbers || may_be_numerals(a->field, b->field);
    for (size_t row = 0; row < a->rows; row++) {
        if (!passes[row])
            continue;
        struct span x = type_numeral_in(&a->field->type, a_texts[vector_entry(a, row)]);
        struct span y = type_numeral_in(&b->field->type, b_texts[vector_entry(b, row)]);
        passes[row] = as_numerals ? numerals_pass(condition->relation, x, y, are_numbers)
                                  : relation_accepts(condition->relation, span_compare(x, y));
    }
    return OK;
}

enum status columns_compare(const struct condition *condition, struct vector a, struct vector b,
                            struct arena *arena, uint8_t *restrict passes, struct error *error)
{
    TRY(vector_trim(&a, arena, error));
    TRY(vector_trim(&b, arena, error));
    for (size_t row = 0; row < a.rows; row++)
        passes[row] = !(vector_is_null(&a, row) + vector_is_null(&b, row));
    if (!a.entries || !b.entries)
        return OK;

    enum family family = family_of(a.field);
    if (family == FAMILY_UNORDERED || family != family_of(b.field) ||
        may_be_numerals(a.field, b.field))
        return compare_texts(condition, &a, &b, arena, passes, error);
    if (family == FAMILY_BYTES || family == FAMILY_UUID) {
        compare_bytes(condition->relation, &a, &b, passes);
        return OK;
    }
    if (family == FAMILY_NUMBER) {
        TRY(widen_to_doubles(&a, b.field, arena, error));
        TRY(widen_to_doubles(&b, a.field, arena, error));
    }
    const int64_t factors[] = {rank_factor(family, &a.field->type, &b.field->type),
                               rank_factor(family, &b.field->type, &a.field->type)};
    return factors[0] && factors[1]
               ? compare_ranks(condition, &a, &b, factors, arena, passes, error)
               : compare_texts(condition, &a, &b, arena, passes, error);
}
