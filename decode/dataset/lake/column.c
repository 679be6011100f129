#include "dataset/lake/column.h"

#include "dataset/common.h"

enum key_scope {
    BY_ID,
    BY_NAME,
    BY_FOLDED_NAME,
};

static enum status add_key(struct column *parent, struct digest key, size_t position,
                           struct arena *arena, struct error *error)
{
    const uint64_t *holder = digest_map_insert(&parent->positions, key, position, arena);
    if (!holder)
        return arena_error(arena, error);
    if (*holder != position)
        return FAIL(error, ERR_CORRUPT, "columns %.*s and %.*s have the same id or stored name",
                    SPAN_PRINT(parent->children[*holder].field.name),
                    SPAN_PRINT(parent->children[position].field.name));
    return OK;
}

static enum status index_child(struct column *parent, size_t position, struct arena *arena,
                               struct error *error)
{
    const struct column *child = &parent->children[position];
    if (child->field.id != FIELD_NO_ID)
        TRY(add_key(parent, digest_key_of_number(BY_ID, child->field.id), position, arena, error));
    for (size_t i = 0; i < child->stored_name_count; i++) {
        struct span name = child->stored_names[i];
        TRY(add_key(parent, digest_key(BY_NAME, name), position, arena, error));
        if (!digest_map_insert(&parent->positions, digest_key_in_any_case(BY_FOLDED_NAME, name),
                               position, arena))
            return arena_error(arena, error);
        parent->has_stored_names = true;
    }
    return OK;
}

enum status column_finish(struct column *root, struct arena *arena, struct error *error)
{
    if (root->field.shape == SHAPE_LEAF)
        return OK;
    size_t count = root->child_count + (root->parent ? 0 : PROVENANCE_FIELDS);
    struct field *fields = ARENA_ARRAY(arena, struct field, count);
    if (!fields)
        return arena_error(arena, error);
    for (size_t i = 0; i < root->child_count; i++) {
        TRY(column_finish(&root->children[i], arena, error));
        if (root->field.shape == SHAPE_STRUCT)
            TRY(index_child(root, i, arena, error));
        fields[i] = root->children[i].field;
    }
    if (!root->parent)
        provenance_fill(fields + root->child_count, NULL);
    root->field.children = fields;
    root->field.child_count = count;
    return OK;
}

enum status column_isolate(const struct column *column, struct arena *arena,
                           const struct column **root, struct error *error)
{
    struct column *below = NULL;
    for (; column; column = column->parent) {
        struct column *copy = ARENA_ARRAY(arena, struct column, 1);
        if (!copy)
            return arena_error(arena, error);
        *copy = *column;
        copy->positions = (struct digest_map){0};
        copy->children = below;
        copy->child_count = below != NULL;
        if (below)
            below->parent = copy;
        below = copy;
        if (!column->parent)
            TRY(column_finish(copy, arena, error));
    }
    *root = below;
    return OK;
}

const uint64_t *column_find_id(const struct column *parent, int32_t id)
{
    return digest_map_find(&parent->positions, digest_key_of_number(BY_ID, id));
}

const uint64_t *column_find_name(const struct column *parent, struct span name)
{
    return digest_map_find(&parent->positions, digest_key(BY_NAME, name));
}

const uint64_t *column_find_name_in_any_case(const struct column *parent, struct span name)
{
    return digest_map_find(&parent->positions, digest_key_in_any_case(BY_FOLDED_NAME, name));
}
