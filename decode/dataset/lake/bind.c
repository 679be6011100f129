#include "dataset/lake/bind.h"

#include "dataset/common.h"
#include "dataset/lake/cast.h"

struct binder {
    struct binding_rules rules;
    struct partition partition;
    struct arena *arena;
};

/* The surest match wins. */
enum match_kind {
    MATCH_NONE,
    MATCH_ANY_CASE,
    MATCH_NAME,
    MATCH_ID,
};

struct match {
    enum match_kind kind;
    const struct field *field;
};

static enum status bind_members(const struct binder *binder, const struct column *column,
                                const struct field *stored, struct field **members,
                                struct error *error);

static const char *describe(const struct field *field)
{
    static const char *const shapes[] = {[SHAPE_STRUCT] = "a struct",
                                         [SHAPE_LIST] = "a list",
                                         [SHAPE_MAP] = "a map",
                                         [SHAPE_VARIANT] = "a variant"};
    static const char *const kinds[TYPE_JSON_TEXT + 1] = {[TYPE_BOOLEAN] = "a boolean",
                                                          [TYPE_SIGNED] = "an integer",
                                                          [TYPE_UNSIGNED] = "an unsigned integer",
                                                          [TYPE_FLOAT] = "a floating-point number",
                                                          [TYPE_DECIMAL] = "a decimal",
                                                          [TYPE_DATE] = "a date",
                                                          [TYPE_TIME] = "a time",
                                                          [TYPE_TIMESTAMP] = "a timestamp",
                                                          [TYPE_STRING] = "a string"};
    const char *text = field->shape == SHAPE_LEAF ? kinds[field->type.kind] : shapes[field->shape];
    return text ? text : "a byte array";
}

static bool can_read(const struct field *stored, const struct field *wanted)
{
    /* Delta's writers store a variant as a struct with no annotation. */
    if (wanted->shape == SHAPE_VARIANT && stored->shape == SHAPE_STRUCT)
        return field_child(stored, SPAN_LITERAL("metadata")) != NULL;
    return stored->shape == wanted->shape &&
           (stored->shape != SHAPE_LEAF || cast_is_possible(&stored->type, &wanted->type));
}

/* The lake's schema says what stored values mean, whatever the file's own metadata says. */
static const struct field *underived(const struct field *field)
{
    while (field->origin == ORIGIN_DERIVED)
        field = field->input;
    return field;
}

static enum status bind_stored(const struct binder *binder, const struct column *column,
                               const struct field *stored, struct field *out, struct error *error)
{
    stored = underived(stored);
    if (field_is_typeless(stored) || field_is_typeless(&column->field)) {
        *out = column->field;
        return OK;
    }
    if (!can_read(stored, &column->field))
        return FAIL(error, ERR_CORRUPT, "the file holds %s that cannot be read as the table's %s",
                    describe(stored), column->type_name);
    *out = *stored;
    out->name = column->field.name;
    out->shape = column->field.shape;
    if (out->shape == SHAPE_LEAF)
        return cast_field(out, &column->field.type, binder->arena, error);
    if (out->shape == SHAPE_VARIANT)
        return OK;

    struct field *children = NULL;
    if (out->shape == SHAPE_STRUCT) {
        TRY(bind_members(binder, column, stored, &children, error));
    } else {
        children = ARENA_ARRAY(binder->arena, struct field, column->child_count);
        if (!children)
            return arena_error(binder->arena, error);
        for (size_t i = 0; i < column->child_count; i++)
            TRY(bind_stored(binder, &column->children[i], &stored->children[i], &children[i],
                            error));
    }
    out->children = children;
    out->child_count = column->child_count;
    return OK;
}

static enum status bind_initial(const struct binder *binder, const struct column *column,
                                const struct field *stored_parent, struct field *out,
                                struct error *error)
{
    if (column->initial_kind == INITIAL_UNUSABLE)
        return FAIL(error, ERR_UNSUPPORTED,
                    "the file lacks the column, and a %s as initial-default is not supported",
                    column->type_name);
    if (column->initial_kind == INITIAL_MEMBERS) {
        /* A struct with no members that is present wherever its parent is. */
        const struct field empty = {.id = FIELD_NO_ID,
                                    .shape = SHAPE_STRUCT,
                                    .origin = ORIGIN_FILE,
                                    .stored = stored_parent->stored};
        return bind_stored(binder, column, &empty, out, error);
    }
    *out = column->field;
    out->constant = column->initial;
    return OK;
}

/* By id where there is one, because a column may be a copy made by column_isolate(). */
static const struct partition_value *find_partition_value(struct partition partition,
                                                          const struct column *column)
{
    for (size_t i = 0; i < partition.count; i++) {
        const struct column *other = partition.values[i].column;
        if (other == column ||
            (other->field.id != FIELD_NO_ID && other->field.id == column->field.id))
            return &partition.values[i];
    }
    return NULL;
}

static enum status bind_member(const struct binder *binder, const struct column *column,
                               struct match match, const struct field *stored_parent,
                               struct field *out, struct error *error)
{
    const struct partition_value *value = NULL;
    if (match.kind != MATCH_ID || binder->rules.partition_wins)
        value = find_partition_value(binder->partition, column);
    if (value) {
        *out = column->field;
        out->constant = value->constant;
        return OK;
    }
    return match.field ? bind_stored(binder, column, match.field, out, error)
                       : bind_initial(binder, column, stored_parent, out, error);
}

static void match_field(const struct binder *binder, const struct column *parent,
                        const struct field *field, struct match *matches)
{
    if (underived(field)->origin == ORIGIN_ROW_NUMBER)
        return;
    bool has_id = binder->rules.by_id && field->id != FIELD_NO_ID;
    enum match_kind kind = has_id ? MATCH_ID : MATCH_NAME;
    const uint64_t *position =
        has_id ? column_find_id(parent, field->id) : column_find_name(parent, field->name);
    /* Spark ignores case in names, so a table converted from its files may spell them otherwise. */
    if (!position && !binder->rules.by_id) {
        kind = MATCH_ANY_CASE;
        position = column_find_name_in_any_case(parent, field->name);
    }
    if (position && kind > matches[*position].kind)
        matches[*position] = (struct match){kind, field};
}

static bool lacks_ids(const struct field *group)
{
    for (size_t i = 0; i < group->child_count; i++) {
        if (group->children[i].id != FIELD_NO_ID)
            return false;
    }
    return group->child_count > 0;
}

static enum status bind_members(const struct binder *binder, const struct column *column,
                                const struct field *stored, struct field **members,
                                struct error *error)
{
    if (binder->rules.by_id && !column->has_stored_names && lacks_ids(stored))
        return FAIL(error, ERR_UNSUPPORTED,
                    "the file has no field ids, and the table has no name mapping for it");
    size_t count = column->child_count;
    struct match *matches = ARENA_ZEROED(binder->arena, struct match, count);
    struct field *fields = ARENA_ARRAY(binder->arena, struct field, count + PROVENANCE_FIELDS);
    if (!matches || !fields)
        return arena_error(binder->arena, error);

    for (size_t i = 0; i < stored->child_count; i++)
        match_field(binder, column, &stored->children[i], matches);
    for (size_t i = 0; i < count; i++) {
        const struct column *member = &column->children[i];
        if (bind_member(binder, member, matches[i], stored, &fields[i], error) != OK)
            return error_prefix(error, "%.*s", SPAN_PRINT(member->field.name));
    }
    *members = fields;
    return OK;
}

enum status bind_columns(const struct column *schema, struct binding_rules rules,
                         const struct field *stored, struct partition partition,
                         struct arena *arena, struct field **fields, struct error *error)
{
    const struct binder binder = {rules, partition, arena};
    return bind_members(&binder, schema, stored, fields, error);
}
