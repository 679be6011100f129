#include "table/supplier.h"

static enum status mirror(const struct field *like, enum origin origin, uint32_t number,
                          struct arena *arena, struct field *out, struct error *error)
{
    struct field *children = ARENA_ARRAY(arena, struct field, like->child_count);
    if (!children)
        return arena_error(arena, error);
    for (uint32_t i = 0; i < like->child_count; i++)
        TRY(mirror(&like->children[i], ORIGIN_SUPPLIED_CHILD, i, arena, &children[i], error));
    *out = *like;
    out->children = children;
    out->origin = origin;
    out->stored = (struct stored_levels){.leaf = number};
    return OK;
}

enum status supplier_field(const struct field *like, uint32_t column, struct arena *arena,
                           struct field *out, struct error *error)
{
    return mirror(like, ORIGIN_SUPPLIED, column, arena, out, error);
}
