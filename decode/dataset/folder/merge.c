#include "dataset/folder/merge.h"

#include "dataset/bounds.h"
#include "dataset/common.h"

#define FIRST_CAPACITY 2

void merge_release(struct merge *merge)
{
    arena_release(&merge->arena);
    *merge = (struct merge){0};
}

static size_t position_of(const struct merge *merge, struct digest key)
{
    const uint64_t *position = digest_map_find(&merge->positions, key);
    return position ? *position : MERGE_NO_COLUMN;
}

static struct digest path_key(const struct merge_node *parent, struct span name)
{
    return digest_key_in_any_case(parent->path, name);
}

static struct digest name_key(const struct merge *merge, const struct merge_node *parent,
                              struct span name)
{
    bool heeds_case =
        parent->is_unmerged ||
        (merge->cased.count && digest_map_find(&merge->cased, path_key(parent, name)));
    return heeds_case ? digest_key(parent->number, name)
                      : digest_key_in_any_case(parent->number, name);
}

static enum status note_spelling(struct merge *merge, const struct merge_node *parent,
                                 struct span name, struct error *error)
{
    struct digest path = path_key(parent, name);
    uint64_t now = (uint64_t)merge->root.appearances << 32 | (uint32_t)digest_key(0, name).low;
    uint64_t *last = digest_map_insert(&merge->spellings, path, now, &merge->arena);
    if (!last || (*last != now && *last >> 32 == now >> 32 &&
                  !digest_map_insert(&merge->cased, path, 0, &merge->arena)))
        return arena_error(&merge->arena, error);
    *last = now;
    return OK;
}

/*
 * A name's second use in one file matches its second use in another. `uses` counts them, under
 * the position of the first.
 */
static struct digest child_key(const struct merge *merge, const struct merge_node *parent,
                               struct span name, uint32_t *uses)
{
    struct digest key = name_key(merge, parent, name);
    size_t first = position_of(merge, key);
    if (first == MERGE_NO_COLUMN)
        uses[parent->field.child_count] = 1;
    else if (uses[first]++)
        digest_add_number(&key, uses[first]);
    return key;
}

static enum status add_child(struct merge *merge, struct merge_node *parent, struct span name,
                             struct error *error)
{
    /* A leaf may come with a struct or list of its own, hence twice the columns. */
    if (merge->node_count >= (uint64_t)2 * MAX_COLUMNS)
        return FAIL(error, ERR_LIMIT, "the files have more than the limit of %d columns in all",
                    MAX_COLUMNS);
    size_t count = parent->field.child_count;
    if (count == parent->capacity) {
        size_t capacity = MAX(2 * count, FIRST_CAPACITY);
        struct merge_node **children = ARENA_ARRAY(&merge->arena, struct merge_node *, capacity);
        if (!children)
            return arena_error(&merge->arena, error);
        for (size_t i = 0; i < count; i++)
            children[i] = parent->children[i];
        parent->children = children;
        parent->capacity = capacity;
    }
    struct merge_node *child = ARENA_ARRAY(&merge->arena, struct merge_node, 1);
    name = arena_copy(&merge->arena, name);
    if (!child || !name.data)
        return arena_error(&merge->arena, error);
    *child = (struct merge_node){
        .field = {.name = name, .id = FIELD_NO_ID},
        .number = ++merge->node_count,
        .path = path_key(parent, name).low,
        .is_unmerged = parent->is_unmerged,
    };
    parent->children[parent->field.child_count++] = child;
    return OK;
}

static enum status add_named_child(struct merge *merge, struct merge_node *parent, struct span name,
                                   struct digest key, struct error *error)
{
    if (!digest_map_insert(&merge->positions, key, parent->field.child_count, &merge->arena))
        return arena_error(&merge->arena, error);
    return add_child(merge, parent, name, error);
}

/* For numbers of different kinds or scales. */
static struct type merge_numbers(const struct type *a, const struct type *b)
{
    if (a->kind == TYPE_FLOAT || b->kind == TYPE_FLOAT)
        return (struct type){.kind = TYPE_FLOAT, .physical = PHYSICAL_DOUBLE};
    const struct type *unsigned_type = a->kind == TYPE_UNSIGNED ? a : b;
    if (a->kind != TYPE_DECIMAL && b->kind != TYPE_DECIMAL && type_integer_bits(unsigned_type) < 64)
        return (struct type){.kind = TYPE_SIGNED, .physical = PHYSICAL_INT64, .precision = 64};
    int32_t scale = MAX(a->scale, b->scale);
    int64_t precision = MAX(type_whole_digits(a), type_whole_digits(b)) + scale;
    return (struct type){.kind = TYPE_DECIMAL,
                         .physical = PHYSICAL_BYTE_ARRAY,
                         .precision = (int32_t)MIN(precision, INT32_MAX),
                         .scale = scale};
}

/* Types that differ only in range or resolution merge into the larger. */
static struct type merge_types(const struct type *a, const struct type *b)
{
    if (a->duration && b->duration)
        return b->scale > a->scale ? *b : *a;
    if (a->kind != b->kind || a->scale != b->scale || a->utc != b->utc ||
        a->duration != b->duration || !frequency_equal(a->frequency, b->frequency))
        return type_is_number(a) && type_is_number(b) ? merge_numbers(a, b) : TYPE_OF_MIXED;
    if (a->kind == TYPE_STRING || a->kind == TYPE_BINARY)
        return a->physical == PHYSICAL_FIXED && a->length != b->length
                   ? (struct type){.kind = a->kind, .physical = PHYSICAL_BYTE_ARRAY}
                   : *a;
    if (a->kind == TYPE_DECIMAL)
        return b->precision > a->precision ? *b : *a;
    bool larger = type_width(b) > type_width(a) || b->precision > a->precision || b->unit > a->unit;
    struct type merged = larger ? *b : *a;
    merged.infinities = (a->infinities || b->infinities) && merged.physical != PHYSICAL_INT96;
    if (a->zone != b->zone || (a->kind == TYPE_TIMESTAMP && a->annotation)) {
        merged.zone = NULL;
        merged.annotation = "mixed zones";
    }
    return merged;
}

/* Keeps a note for people only while all files agree on it. False if the arena fails. */
static bool merge_note(struct merge *merge, bool is_first, const char *note, const char **merged)
{
    if (is_first && note)
        return (*merged = arena_string(&merge->arena, span_of(note))) != NULL;
    if (*merged && (!note || strcmp(note, *merged) != 0))
        *merged = NULL;
    return true;
}

static enum status merge_field(struct merge *merge, struct merge_node *node,
                               const struct field *field, struct arena *scratch,
                               struct error *error);

static enum status merge_members(struct merge *merge, struct merge_node *node,
                                 const struct field *field, struct arena *scratch,
                                 struct error *error)
{
    uint32_t *uses = ARENA_ZEROED(scratch, uint32_t, node->field.child_count + field->child_count);
    if (!uses)
        return arena_error(scratch, error);
    for (size_t i = 0; i < field->child_count; i++) {
        const struct field *child = &field->children[i];
        if (child->hidden)
            continue;
        TRY(note_spelling(merge, node, child->name, error));
        struct digest key = child_key(merge, node, child->name, uses);
        size_t position = position_of(merge, key);
        if (position == MERGE_NO_COLUMN) {
            position = node->field.child_count;
            TRY(add_named_child(merge, node, child->name, key, error));
        }
        TRY(merge_field(merge, node->children[position], child, scratch, error));
    }
    return OK;
}

static enum status merge_field(struct merge *merge, struct merge_node *node,
                               const struct field *field, struct arena *scratch,
                               struct error *error)
{
    struct field *merged = &node->field;
    merged->nullable |= field->nullable;
    if (!merge_note(merge, !node->appearances, field->extension, &merged->extension) ||
        !merge_note(merge, !node->appearances, field->labels, &merged->labels))
        return arena_error(&merge->arena, error);
    if (node->appearances++ == 0 || field_is_typeless(merged)) {
        merged->shape = field->shape;
        merged->type = field->type;
    } else if (field_is_typeless(field)) {
        return OK;
    } else if (merged->shape != field->shape) {
        merged->shape = SHAPE_LEAF;
        merged->type = TYPE_OF_MIXED;
        merged->child_count = 0;
    } else if (merged->shape == SHAPE_LEAF) {
        merged->type = merge_types(&merged->type, &field->type);
    }

    node->is_unmerged |= merged->shape != SHAPE_STRUCT && merged->shape != SHAPE_LEAF;
    if (merged->shape == SHAPE_STRUCT || merged->shape == SHAPE_VARIANT)
        return merge_members(merge, node, field, scratch, error);
    /* Writers differ in what they call an element, a key and a value. */
    for (size_t i = 0; merged->shape != SHAPE_LEAF && i < field->child_count; i++) {
        if (i == merged->child_count)
            TRY(add_child(merge, node, field->children[i].name, error));
        TRY(merge_field(merge, node->children[i], &field->children[i], scratch, error));
    }
    return OK;
}

enum status merge_add(struct merge *merge, const struct field *root, struct arena *scratch,
                      struct error *error)
{
    merge->root.appearances++;
    return merge_members(merge, &merge->root, root, scratch, error);
}

enum status merge_note_partition(struct merge *merge, struct span name, struct error *error)
{
    return note_spelling(merge, &merge->root, name, error);
}

bool merge_restart(struct merge *merge)
{
    if (merge->cased.count == merge->cased_at_start)
        return false;
    *merge = (struct merge){
        .arena = merge->arena, .cased = merge->cased, .cased_at_start = merge->cased.count};
    return true;
}

size_t merge_find(const struct merge *merge, struct span name)
{
    return position_of(merge, name_key(merge, &merge->root, name));
}

enum status merge_add_partition(struct merge *merge, struct span name, struct error *error)
{
    struct merge_node *root = &merge->root;
    if (merge_find(merge, name) != MERGE_NO_COLUMN)
        return OK;
    TRY(add_named_child(merge, root, name, name_key(merge, root, name), error));
    root->children[root->field.child_count - 1]->field.type = TYPE_OF_PARTITION;
    return OK;
}

/* Gives the node's field its children, with room for `extra` more. NULL if the arena fails. */
static struct field *finish_node(struct merge_node *node, size_t extra, struct arena *arena)
{
    struct field *children = ARENA_ARRAY(arena, struct field, node->field.child_count + extra);
    for (size_t i = 0; children && i < node->field.child_count; i++) {
        struct merge_node *child = node->children[i];
        if (!finish_node(child, 0, arena))
            return NULL;
        child->field.nullable |= child->appearances < node->appearances;
        children[i] = child->field;
    }
    node->field.children = children;
    return children;
}

enum status merge_finish(struct merge *merge, struct field *schema, struct error *error)
{
    struct field *columns = finish_node(&merge->root, PROVENANCE_FIELDS, &merge->arena);
    if (!columns)
        return arena_error(&merge->arena, error);
    size_t count = merge->root.field.child_count;
    provenance_fill(columns + count, NULL);
    *schema = (struct field){.id = FIELD_NO_ID,
                             .shape = SHAPE_STRUCT,
                             .children = columns,
                             .child_count = count + PROVENANCE_FIELDS};
    return OK;
}

/* The schema's own fields are constant nulls, so they stand for whatever a file lacks. */
static enum status arrange_members(const struct merge *merge, const struct merge_node *node,
                                   const struct field *field, struct arena *arena,
                                   struct field **members, struct error *error)
{
    size_t count = node->field.child_count;
    struct field *arranged = ARENA_ARRAY(arena, struct field, count + PROVENANCE_FIELDS);
    uint32_t *uses = ARENA_ZEROED(arena, uint32_t, count + 1);
    if (!arranged || !uses)
        return arena_error(arena, error);
    memcpy(arranged, node->field.children, count * sizeof *arranged);

    for (size_t i = 0; i < field->child_count; i++) {
        const struct field *child = &field->children[i];
        if (child->hidden)
            continue;
        size_t position = position_of(merge, child_key(merge, node, child->name, uses));
        if (position == MERGE_NO_COLUMN)
            return FAIL(error, ERR_CHANGED, "the columns of a file changed; open the table again");
        if (field_is_typeless(child))
            continue;
        const struct merge_node *merged = node->children[position];
        arranged[position] = *child;
        arranged[position].name = merged->field.name;
        if (merged->field.shape == SHAPE_STRUCT) {
            struct field *inner = NULL;
            TRY(arrange_members(merge, merged, child, arena, &inner, error));
            arranged[position].children = inner;
            arranged[position].child_count = merged->field.child_count;
        }
    }
    *members = arranged;
    return OK;
}

enum status merge_arrange(const struct merge *merge, const struct field *root, struct arena *arena,
                          struct field **fields, struct error *error)
{
    return arrange_members(merge, &merge->root, root, arena, fields, error);
}
