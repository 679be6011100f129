#include "table/provenance.h"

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
        .type = TYPE_OF_INT64,
        .origin = ORIGIN_ROW_NUMBER,
    };
}

struct span provenance_file(const struct field *root)
{
    return *(const struct span *)root->children[root->child_count - PROVENANCE_FIELDS].constant;
}
