#include "parquet/schema.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/bounds.h"
#include "parquet/logical.h"
#include "parquet/thrift.h"

#define MAX_ELEMENTS ((size_t)5 * MAX_COLUMNS)
#define NO_TYPE INT64_MIN

enum repetition {
    REQUIRED,
    OPTIONAL,
    REPEATED,
};

struct element {
    struct span name;
    int64_t physical; /* or NO_TYPE */
    int64_t length;
    int64_t repetition;
    int64_t child_count;
    int32_t id;
    struct logical logical;
    bool order_is_unknown;
};

/* An element on the way down from the root, with the levels at which it is present. */
struct schema_position {
    const struct element *element;
    const struct schema_position *parent;
    uint8_t depth;
    uint8_t definition;
    uint8_t repetition;
};

struct builder {
    const struct element *next; /* elements are in depth-first order */
    struct footer *footer;
    struct arena *arena;
    struct error *error;
};

static struct element read_element(struct cursor *in)
{
    /* hyparquet leaves out the repetition of required leaves. */
    struct element element = {
        .name = {in->at, 0}, .physical = NO_TYPE, .repetition = REQUIRED, .id = FIELD_NO_ID};
    int64_t converted = -1;
    int32_t scale = 0;
    int32_t precision = 0;

    for (struct thrift_field field = {0}; thrift_next(in, &field);) {
        switch (field.key) {
        case THRIFT_INT(1):
            element.physical = thrift_int(in);
            break;
        case THRIFT_INT(2):
            element.length = thrift_int(in);
            break;
        case THRIFT_INT(3):
            element.repetition = thrift_int(in);
            break;
        case THRIFT_BINARY(4):
            element.name = thrift_binary(in);
            break;
        case THRIFT_INT(5):
            element.child_count = thrift_int(in);
            break;
        case THRIFT_INT(6):
            converted = thrift_int(in);
            break;
        case THRIFT_INT(7):
            scale = (int32_t)thrift_int(in);
            break;
        case THRIFT_INT(8):
            precision = (int32_t)thrift_int(in);
            break;
        case THRIFT_INT(9):
            element.id = (int32_t)thrift_int(in);
            break;
        case THRIFT_STRUCT(10):
            element.logical = logical_read(in);
            break;
        default:
            thrift_skip(in, &field);
        }
    }
    element.order_is_unknown = element.logical.kind == LOGICAL_OTHER;
    element.logical =
        logical_choose(element.logical, logical_from_converted(converted, precision, scale));
    return element;
}

/* Some writers give groups a type, and others give leaves a child count of 0. */
static bool is_leaf(const struct element *element)
{
    return element->child_count == 0 && element->physical != NO_TYPE;
}

/* Whether `element`, which has children, has just one, and that one repeats. */
static bool wraps_repeated(const struct element *element)
{
    return element->child_count == 1 && element[1].repetition == REPEATED;
}

/* Counts the leaves, and checks that the elements form one tree: building relies on that. */
static enum status check_tree(const struct element *elements, size_t count, size_t *leaves,
                              struct error *error)
{
    size_t awaited = 1;
    for (size_t i = 0; i < count; i++) {
        const struct element *element = &elements[i];
        if (awaited-- == 0)
            return FAIL(error, ERR_CORRUPT, "the schema has %zu elements, but its tree only %zu",
                        count, i);
        size_t unclaimed = count - 1 - i - awaited;
        if ((uint64_t)element->child_count > unclaimed)
            return FAIL(error, ERR_CORRUPT,
                        "schema group \"%.*s\" has %" PRId64 " fields, but only %zu follow",
                        SPAN_PRINT(element->name), element->child_count, unclaimed);
        awaited += (size_t)element->child_count;
        *leaves += i > 0 && is_leaf(element);
    }
    if (*leaves > MAX_COLUMNS)
        return FAIL(error, ERR_LIMIT, "%zu columns are over the limit of %d", *leaves, MAX_COLUMNS);
    return OK;
}

/* Steps down to the next element. */
static enum status enter(struct builder *builder, const struct schema_position *parent,
                         struct schema_position *position)
{
    const struct element *element = builder->next++;
    if (parent->depth == MAX_NESTING)
        return FAIL(builder->error, ERR_LIMIT,
                    "the schema nests deeper than the limit of %d levels", MAX_NESTING);
    if ((uint64_t)element->repetition > REPEATED)
        return FAIL(builder->error, ERR_CORRUPT,
                    "field \"%.*s\" has the unknown repetition type %" PRId64,
                    SPAN_PRINT(element->name), element->repetition);
    *position = (struct schema_position){
        .element = element,
        .parent = parent,
        .depth = parent->depth + 1,
        .definition = parent->definition + (element->repetition != REQUIRED),
        .repetition = parent->repetition + (element->repetition == REPEATED),
    };
    return OK;
}

static struct span dotted_path(const struct schema_position *leaf, struct arena *arena)
{
    if (leaf->depth == 1)
        return leaf->element->name;
    size_t size = leaf->depth - 1;
    for (const struct schema_position *position = leaf; position->parent;
         position = position->parent)
        size += position->element->name.size;
    uint8_t *path = arena_alloc(arena, size, 1);
    if (!path)
        return (struct span){0};

    uint8_t *start = path + size;
    for (const struct schema_position *position = leaf; position->parent;
         position = position->parent) {
        start -= position->element->name.size;
        memcpy(start, position->element->name.data, position->element->name.size);
        if (position->depth > 1)
            *--start = '.';
    }
    return (struct span){path, size};
}

static enum status find_type(const struct element *element, struct type *type, struct error *error)
{
    if ((uint64_t)element->physical > PHYSICAL_FIXED)
        return FAIL(error, ERR_UNSUPPORTED, "physical type number %" PRId64 " is not supported",
                    element->physical);
    /* A length that is missing or wrong fails the column when its pages are read. */
    int64_t length = MAX(element->length, 0);
    if (element->physical == PHYSICAL_FIXED && (uint64_t)length > MAX_PAGE_BYTES)
        return FAIL(error, ERR_LIMIT, "values of %" PRId64 " bytes are over the limit of %zu MiB",
                    length, MAX_PAGE_BYTES / MIB);

    *type =
        logical_type(&element->logical, (enum physical_type)element->physical, (uint32_t)length);
    return OK;
}

static enum status build_leaf(struct builder *builder, const struct schema_position *position,
                              struct field *field)
{
    struct span path = dotted_path(position, builder->arena);
    if (!path.data)
        return arena_error(builder->arena, builder->error);
    if (find_type(position->element, &field->type, builder->error) != OK)
        return error_prefix(builder->error, "column %.*s", SPAN_PRINT(path));

    field->shape = SHAPE_LEAF;
    field->origin = ORIGIN_FILE;
    field->stored.leaf = (uint32_t)builder->footer->leaf_count++;
    builder->footer->leaves[field->stored.leaf] = (struct leaf){
        .path = path,
        .type = field->type,
        .max_definition = position->definition,
        .max_repetition = position->repetition,
        .untrusted = position->element->order_is_unknown,
    };
    return OK;
}

/* A group with no column beneath it stores nothing, so it stays a constant null. */
static void adopt(struct field *field, enum shape shape, const struct field *children, size_t count)
{
    field->shape = shape;
    field->children = children;
    field->child_count = count;
    for (size_t i = 0; i < count && field->origin != ORIGIN_FILE; i++) {
        field->origin = children[i].origin;
        field->stored.leaf = children[i].stored.leaf;
    }
}

static enum status build_field(struct builder *builder, const struct schema_position *parent,
                               struct field *field);
static enum status build_value(struct builder *builder, const struct schema_position *position,
                               struct field *field);

/* Builds the fields of the group at `position`. */
static enum status build_members(struct builder *builder, const struct schema_position *position,
                                 struct field **members)
{
    size_t count = (size_t)position->element->child_count;
    *members = ARENA_ARRAY(builder->arena, struct field, count);
    if (!*members)
        return arena_error(builder->arena, builder->error);
    for (size_t i = 0; i < count; i++)
        TRY(build_field(builder, position, &(*members)[i]));
    return OK;
}

/* Makes `field` a list or a map, of the `count` members that occur once for each `repeated`. */
static void repeat(struct field *field, const struct schema_position *repeated,
                   struct field *members, size_t count)
{
    if (count == 1) {
        members[0].name = SPAN_LITERAL("element");
    } else {
        members[0].name = SPAN_LITERAL("key");
        members[1].name = SPAN_LITERAL("value");
    }
    adopt(field, count == 1 ? SHAPE_LIST : SHAPE_MAP, members, count);
    field->stored.defined = repeated->definition - 1;
    field->stored.has_element = repeated->definition;
    field->stored.repeated = repeated->repetition;
}

/* Makes `field` a list whose elements are the repeated element itself. */
static enum status build_bare_list(struct builder *builder, const struct schema_position *repeated,
                                   struct field *field)
{
    struct field *element = ARENA_ARRAY(builder->arena, struct field, 1);
    if (!element)
        return arena_error(builder->arena, builder->error);
    TRY(build_value(builder, repeated, element));
    repeat(field, repeated, element, 1);
    return OK;
}

/* Avro and Thrift writers name a repeated group so when it is the element, not a wrapper of it. */
static bool is_named_as_element(struct span name, struct span list_name)
{
    struct cursor in = cursor_over(name);
    struct span start = cursor_take(&in, list_name.size);
    return span_is(name, "array") ||
           (span_equal(start, list_name) && span_is(cursor_rest(&in), "_tuple"));
}

/* The backward-compatibility rules for LIST: whether the repeated field is the element itself. */
static bool is_two_level(const struct element *list)
{
    const struct element *repeated = &list[1];
    return repeated->child_count != 1 || wraps_repeated(repeated) ||
           is_named_as_element(repeated->name, list->name);
}

/* Drill puts MAP on plain structs, so an annotation counts only where the layout fits it. */
static bool is_collection(const struct element *element)
{
    if (!wraps_repeated(element))
        return false;
    if (element->logical.kind == LOGICAL_MAP)
        return element[1].child_count == 1 || element[1].child_count == 2;
    return element->logical.kind == LOGICAL_LIST;
}

static enum status build_collection(struct builder *builder, const struct schema_position *position,
                                    struct field *field)
{
    struct schema_position repeated;
    TRY(enter(builder, position, &repeated));
    if (position->element->logical.kind == LOGICAL_LIST && is_two_level(position->element))
        return build_bare_list(builder, &repeated, field);

    struct field *members;
    TRY(build_members(builder, &repeated, &members));
    repeat(field, &repeated, members, (size_t)repeated.element->child_count);
    return OK;
}

/* Builds what one occurrence of the element at `position` holds. */
static enum status build_value(struct builder *builder, const struct schema_position *position,
                               struct field *field)
{
    const struct element *element = position->element;
    *field = (struct field){
        .name = element->name,
        .id = element->id,
        .nullable = element->repetition == OPTIONAL,
        .stored.defined = position->definition,
    };
    if (is_leaf(element))
        return build_leaf(builder, position, field);
    if (is_collection(element))
        return build_collection(builder, position, field);

    struct field *members;
    TRY(build_members(builder, position, &members));
    adopt(field, element->logical.kind == LOGICAL_VARIANT ? SHAPE_VARIANT : SHAPE_STRUCT, members,
          (size_t)element->child_count);
    return OK;
}

static enum status build_field(struct builder *builder, const struct schema_position *parent,
                               struct field *field)
{
    struct schema_position position;
    TRY(enter(builder, parent, &position));
    if (position.element->repetition != REPEATED)
        return build_value(builder, &position, field);
    *field = (struct field){.name = position.element->name, .id = position.element->id};
    return build_bare_list(builder, &position, field);
}

static enum status build_root(const struct element *elements, size_t count, struct footer *footer,
                              struct error *error)
{
    size_t leaves = 0;
    TRY(check_tree(elements, count, &leaves, error));
    footer->leaves = ARENA_ARRAY(&footer->arena, struct leaf, leaves);
    if (!footer->leaves)
        return arena_error(&footer->arena, error);

    struct builder builder = {elements + 1, footer, &footer->arena, error};
    struct field *columns;
    TRY(build_members(&builder, &(struct schema_position){.element = elements}, &columns));
    footer->root = (struct field){.name = elements->name, .id = FIELD_NO_ID};
    adopt(&footer->root, SHAPE_STRUCT, columns, (size_t)elements->child_count);
    return OK;
}

enum status schema_read(struct cursor *in, struct footer *footer, struct error *error)
{
    size_t count = thrift_list(in, THRIFT_TYPE_STRUCT);
    if (count == 0)
        return FAIL(error, ERR_CORRUPT, "the footer is damaged: its schema is empty");
    if (count > MAX_ELEMENTS)
        return FAIL(error, ERR_LIMIT, "%zu columns and groups are over the limit of %zu", count,
                    MAX_ELEMENTS);
    struct element *elements = malloc(count * sizeof *elements);
    if (!elements)
        return error_memory(error);
    for (size_t i = 0; i < count; i++)
        elements[i] = read_element(in);

    enum status status = in->failed
                             ? FAIL(error, ERR_CORRUPT, "the footer is damaged within its schema")
                             : build_root(elements, count, footer, error);
    free(elements);
    return status;
}
