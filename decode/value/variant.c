/* Puts shredded variants back together. One that is not shredded is the case with no columns. */
#include "value/variant.h"

#include <stdlib.h>

#include "value/json.h"
#include "value/variant_encoding.h"

/* A group of `value` and `typed_value`: the variant itself, an object's field or an element. */
struct variant_node {
    struct span name;
    struct span key; /* the name as JSON */
    const struct vector *group;
    const struct vector *encoded;  /* `value`, or NULL */
    const struct vector *typed;    /* `typed_value`, or NULL */
    const struct span *cells;      /* the text of each entry of a typed leaf */
    struct variant_node *children; /* a list's element, or an object's fields in order of name */
    size_t child_count;
};

struct assembler {
    struct variant_writer writer;
    const struct vector *metadata;
    struct variant_node root;
    size_t row;
};

static const struct vector *find_child(const struct vector *group, const char *name)
{
    const struct field *child = field_child(group->field, span_of(name));
    return child ? &group->children[child - group->field->children] : NULL;
}

static bool holds_bytes(const struct vector *vector)
{
    return vector->field->shape == SHAPE_LEAF &&
           vector->field->type.physical == PHYSICAL_BYTE_ARRAY;
}

static bool has_row(const struct vector *vector, size_t row)
{
    return vector && !vector_is_null(vector, row);
}

static struct span bytes_at(const struct vector *vector, size_t row)
{
    return ((const struct span *)vector->values)[vector_entry(vector, row)];
}

static int compare_names(const void *a, const void *b)
{
    return span_compare(((const struct variant_node *)a)->name,
                        ((const struct variant_node *)b)->name);
}

/* Planning: finds the columns, and renders the typed ones whole. */

static enum status plan_node(struct variant_node *node, const struct vector *group,
                             const struct scalar_options *options, struct arena *arena,
                             struct error *error);

static enum status plan_leaf(struct variant_node *node, const struct scalar_options *options,
                             struct arena *arena, struct error *error)
{
    const struct type *type = &node->typed->field->type;
    if (type->kind == TYPE_UNSIGNED)
        return FAIL(error, ERR_CORRUPT, "a variant cannot be shredded as an unsigned integer");
    if (type->kind == TYPE_BINARY && type->physical == PHYSICAL_FIXED)
        return FAIL(error, ERR_CORRUPT, "a variant cannot be shredded as bytes of fixed length");

    struct vector *trimmed = ARENA_ARRAY(arena, struct vector, 1);
    if (!trimmed)
        return arena_error(arena, error);
    *trimmed = *node->typed;
    node->typed = trimmed;
    TRY(vector_trim(trimmed, arena, error));
    struct span *cells = ARENA_ARRAY(arena, struct span, node->typed->entries);
    if (!cells)
        return arena_error(arena, error);
    node->cells = cells;
    return json_write_scalars(type, options, node->typed->values, node->typed->entries, arena,
                              cells, error);
}

static enum status plan_children(struct variant_node *node, const struct scalar_options *options,
                                 struct arena *arena, struct error *error)
{
    const struct field *field = node->typed->field;
    node->child_count = field->child_count;
    node->children = ARENA_ZEROED(arena, struct variant_node, node->child_count);
    if (!node->children)
        return arena_error(arena, error);
    for (size_t i = 0; i < node->child_count; i++) {
        struct variant_node *child = &node->children[i];
        child->name = arena_copy(arena, field->children[i].name);
        if (!child->name.data)
            return arena_error(arena, error);
        TRY(json_write_scalars(&TYPE_OF_STRING, options, &child->name, 1, arena, &child->key,
                               error));
        TRY(plan_node(child, &node->typed->children[i], options, arena, error));
    }
    qsort(node->children, node->child_count, sizeof *node->children, compare_names);
    return OK;
}

static enum status plan_node(struct variant_node *node, const struct vector *group,
                             const struct scalar_options *options, struct arena *arena,
                             struct error *error)
{
    node->group = group;
    node->encoded = find_child(group, "value");
    node->typed = find_child(group, "typed_value");
    if (node->encoded ? !holds_bytes(node->encoded) : !node->typed)
        return FAIL(error, ERR_CORRUPT, "variant group %.*s lacks a binary value or a typed_value",
                    SPAN_PRINT(group->field->name));
    if (!node->typed)
        return OK;
    switch (node->typed->field->shape) {
    case SHAPE_LEAF:
        return plan_leaf(node, options, arena, error);
    case SHAPE_STRUCT:
    case SHAPE_LIST:
        return plan_children(node, options, arena, error);
    default:
        return FAIL(error, ERR_CORRUPT, "a variant cannot be shredded as a map or a variant");
    }
}

/* Writing: `entry` is an entry of the node's group, so a row of its two columns. */

static enum status write_node(struct assembler *assembler, const struct variant_node *node,
                              size_t entry, unsigned depth, struct error *error);

static bool is_present(const struct variant_node *node, size_t entry)
{
    return entry != node->group->entries &&
           (has_row(node->typed, entry) || has_row(node->encoded, entry));
}

static enum status begin_encoded(struct assembler *assembler, struct span value,
                                 struct error *error)
{
    if (!has_row(assembler->metadata, assembler->row))
        return FAIL(error, ERR_CORRUPT, "a variant has a value but no metadata");
    return variant_begin(&assembler->writer, bytes_at(assembler->metadata, assembler->row), value,
                         error);
}

static enum status write_array(struct assembler *assembler, const struct variant_node *node,
                               size_t entry, unsigned depth, struct error *error)
{
    struct template *template = &assembler->writer.template;
    const struct variant_node *element = node->children;
    const uint32_t *range = node->typed->offsets + vector_entry(node->typed, entry);
    template_text(template, "[");
    for (size_t row = range[0]; row < range[1]; row++) {
        if (row != range[0])
            template_text(template, ",");
        TRY(write_node(assembler, element, vector_entry(element->group, row), depth + 1, error));
        TRY(template_check(template, error));
    }
    template_text(template, "]");
    return OK;
}

/* How far an object has been written. */
struct object_merge {
    const struct variant_node *node;
    size_t row; /* of the shredded fields */
    size_t next_field;
    bool started;
    unsigned depth;
};

static void separate(struct template *template, struct object_merge *merge)
{
    if (merge->started)
        template_text(template, ",");
    merge->started = true;
}

/* Writes the shredded fields that sort before `key`, or all that are left if it is NULL. */
static enum status write_fields_before(struct assembler *assembler, struct object_merge *merge,
                                       const struct span *key, struct error *error)
{
    struct template *template = &assembler->writer.template;
    for (; merge->next_field < merge->node->child_count; merge->next_field++) {
        const struct variant_node *field = &merge->node->children[merge->next_field];
        if (key && span_compare(field->name, *key) > 0)
            break;
        size_t entry = vector_entry(field->group, merge->row);
        if (!is_present(field, entry))
            continue;
        separate(template, merge);
        template_cell(template, field->key);
        template_text(template, ":");
        TRY(write_node(assembler, field, entry, merge->depth + 1, error));
        TRY(template_check(template, error));
    }
    return OK;
}

static enum status write_object(struct assembler *assembler, const struct variant_node *node,
                                size_t entry, unsigned depth, struct error *error)
{
    struct variant_writer *writer = &assembler->writer;
    struct variant_container rest = {0};
    if (has_row(node->encoded, entry)) {
        TRY(begin_encoded(assembler, bytes_at(node->encoded, entry), error));
        TRY(variant_open_object(writer, bytes_at(node->encoded, entry), &rest, error));
    }
    struct object_merge merge = {
        .node = node, .row = vector_entry(node->typed, entry), .depth = depth};
    template_text(&writer->template, "{");
    for (size_t i = 0; i < rest.count; i++) {
        struct variant_node member;
        TRY(variant_key(writer, &rest, i, &member.name, error));
        /* Where a writer has stored a field both ways, the shredded one counts. */
        if (bsearch(&member, node->children, node->child_count, sizeof member, compare_names))
            continue;
        TRY(write_fields_before(assembler, &merge, &member.name, error));
        separate(&writer->template, &merge);
        TRY(variant_write_member(writer, &rest, i, member.name, depth, error));
    }
    TRY(write_fields_before(assembler, &merge, NULL, error));
    template_text(&writer->template, "}");
    return OK;
}

static enum status write_node(struct assembler *assembler, const struct variant_node *node,
                              size_t entry, unsigned depth, struct error *error)
{
    struct variant_writer *writer = &assembler->writer;
    if (!is_present(node, entry)) {
        template_text(&writer->template, "null");
        return OK;
    }
    if (!has_row(node->typed, entry)) {
        TRY(begin_encoded(assembler, bytes_at(node->encoded, entry), error));
        return variant_write_encoded(writer, bytes_at(node->encoded, entry), depth, error);
    }
    if (node->typed->field->shape == SHAPE_STRUCT)
        return write_object(assembler, node, entry, depth, error);
    if (has_row(node->encoded, entry))
        return FAIL(error, ERR_CORRUPT, "a variant has both a value and a typed_value");
    if (node->typed->field->shape == SHAPE_LIST)
        return write_array(assembler, node, entry, depth, error);
    template_cell(&writer->template, node->cells[vector_entry(node->typed, entry)]);
    return OK;
}

static enum status write_variant(void *context, size_t index, struct error *error)
{
    struct assembler *assembler = context;
    assembler->row = index;
    assembler->writer.unread = 0;
    return write_node(assembler, &assembler->root, index, 0, error);
}

enum status variant_write(const struct vector *variant, const struct scalar_options *options,
                          struct arena *arena, struct span *cells, struct error *error)
{
    if (!variant->entries)
        return OK;
    struct assembler assembler = {.metadata = find_child(variant, "metadata")};
    if (!assembler.metadata || !holds_bytes(assembler.metadata))
        return FAIL(error, ERR_CORRUPT, "a variant lacks its binary metadata column");
    TRY(plan_node(&assembler.root, variant, options, arena, error));
    variant_writer_init(&assembler.writer, options, assembler.metadata->field->type.infinities,
                        arena);
    return template_write(&assembler.writer.template, write_variant, &assembler, variant->entries,
                          arena, cells, error);
}
