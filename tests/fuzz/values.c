/* Targets for values that have a syntax of their own. */
#include "fuzz.h"
#include "value/literal.h"
#include "value/variant.h"

#define ARENA_LIMIT (64 * MIB)

static const struct scalar_options defaults;

/* The input is the metadata, SEPARATOR and the value. fuzz_file() reaches shredded variants. */
void fuzz_variant(struct span input)
{
    const struct type binary = {.kind = TYPE_BINARY, .physical = PHYSICAL_BYTE_ARRAY};
    const struct field members[] = {{.name = SPAN_LITERAL("metadata"), .type = binary},
                                    {.name = SPAN_LITERAL("value"), .type = binary}};
    const struct field field = {.shape = SHAPE_VARIANT, .children = members, .child_count = 2};

    struct arena arena = {.limit = ARENA_LIMIT};
    struct cursor in = cursor_over(input);
    struct span *values = ARENA_ARRAY(&arena, struct span, 2);
    REQUIRE(values);
    values[0] = fuzz_copy(&arena, fuzz_take_until(&in, SEPARATOR));
    values[1] = fuzz_copy(&arena, cursor_rest(&in));
    const struct vector children[] = {
        {.field = &members[0], .rows = 1, .entries = 1, .values = &values[0]},
        {.field = &members[1], .rows = 1, .entries = 1, .values = &values[1]},
    };
    const struct vector variant = {.field = &field, .rows = 1, .entries = 1, .children = children};

    struct span cell;
    struct error error;
    if (variant_write(&variant, &defaults, &arena, &cell, &error) == OK)
        fuzz_check_text(cell);
    arena_release(&arena);
}

static void write_document(enum type_kind kind, struct span input)
{
    const struct type type = {.kind = kind, .physical = PHYSICAL_BYTE_ARRAY};
    struct arena arena = {.limit = ARENA_LIMIT};
    struct span *value = ARENA_ARRAY(&arena, struct span, 1);
    REQUIRE(value);
    *value = fuzz_copy(&arena, input);

    struct span cell;
    struct error error;
    if (scalar_write(&type, &defaults, value, 1, &arena, &cell, &error) == OK)
        fuzz_check_text(cell);
    arena_release(&arena);
}

void fuzz_wkb(struct span input)
{
    write_document(TYPE_GEOMETRY, input);
}

void fuzz_bson(struct span input)
{
    write_document(TYPE_BSON, input);
}

/* Whatever parses must give text that parses again, to a value of the same text. */
static void check_round_trip(const struct type *type, struct span text, struct arena *arena)
{
    struct error error;
    const void *value;
    struct span first;
    struct span second;
    if (literal_parse(type, text, arena, &value, &error) != OK ||
        scalar_write(type, &defaults, value, 1, arena, &first, &error) != OK)
        return;
    REQUIRE(literal_parse(type, first, arena, &value, &error) == OK);
    REQUIRE(scalar_write(type, &defaults, value, 1, arena, &second, &error) == OK);
    REQUIRE(span_equal(first, second));
}

/* The input is the text of a value, as in a path or a lake's log. */
void fuzz_literal(struct span input)
{
    static const struct type types[] = {
        {.kind = TYPE_BOOLEAN, .physical = PHYSICAL_BOOLEAN},
        {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT32, .precision = 32},
        {.kind = TYPE_UNSIGNED, .physical = PHYSICAL_INT64, .precision = 64},
        {.kind = TYPE_FLOAT, .physical = PHYSICAL_FIXED, .length = 2},
        {.kind = TYPE_FLOAT, .physical = PHYSICAL_FLOAT},
        {.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE},
        {.kind = TYPE_DECIMAL, .physical = PHYSICAL_INT64, .precision = 18, .scale = 2},
        {.kind = TYPE_DECIMAL, .physical = PHYSICAL_FIXED, .length = 16, .precision = 38},
        {.kind = TYPE_DECIMAL, .physical = PHYSICAL_BYTE_ARRAY, .precision = 77, .scale = 38},
        {.kind = TYPE_DATE, .physical = PHYSICAL_INT32},
        {.kind = TYPE_TIME, .physical = PHYSICAL_INT32, .unit = UNIT_MILLIS},
        {.kind = TYPE_TIME, .physical = PHYSICAL_INT64, .unit = UNIT_NANOS},
        {.kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT64, .unit = UNIT_MILLIS, .utc = true},
        {.kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT64, .unit = UNIT_NANOS},
        {.kind = TYPE_TIMESTAMP, .physical = PHYSICAL_INT96, .unit = UNIT_NANOS},
        {.kind = TYPE_DECIMAL, .physical = PHYSICAL_INT64, .scale = 6, .duration = true},
        {.kind = TYPE_INTERVAL, .physical = PHYSICAL_INT32, .signed_parts = true},
        {.kind = TYPE_INTERVAL, .physical = PHYSICAL_FIXED, .length = 12, .signed_parts = true},
        {.kind = TYPE_UUID, .physical = PHYSICAL_FIXED, .length = 16},
    };
    struct arena arena = {.limit = ARENA_LIMIT};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        check_round_trip(&types[i], input, &arena);
    arena_release(&arena);
}
