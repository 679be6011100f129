#include "dataset/common.h"

void provenance_fill(struct field *fields, const struct span *file)
{
    fields[0] = (struct field){
        .name = SPAN_LITERAL("_file"),
        .id = FIELD_NO_ID,
        .hidden = true,
        .type = TYPE_OF_STRING,
        .origin = ORIGIN_CONSTANT,
        .constant = file,
    };
    fields[1] = (struct field){
        .name = SPAN_LITERAL("_row"),
        .id = FIELD_NO_ID,
        .hidden = true,
        .type = {.kind = TYPE_SIGNED, .physical = PHYSICAL_INT64, .precision = 64},
        .origin = ORIGIN_ROW_NUMBER,
    };
}

struct span provenance_file(const struct field *root)
{
    return *(const struct span *)root->children[root->child_count - PROVENANCE_FIELDS].constant;
}

const struct span *constant_of_bytes(struct span bytes, struct arena *arena)
{
    struct span *constant = ARENA_ARRAY(arena, struct span, 1);
    if (!constant)
        return NULL;
    *constant = arena_copy(arena, bytes);
    return constant->data ? constant : NULL;
}

bool field_is_annotated(const struct field *field, const char *annotation)
{
    return field->shape == SHAPE_LEAF && field->type.annotation &&
           strcmp(field->type.annotation, annotation) == 0;
}
