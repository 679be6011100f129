/* _file and _row, the hidden fields that tell where a row is stored. */
#pragma once

#include "value/field.h"

/* The fields of a file, a folder or a lake end with these. */
#define PROVENANCE_FIELDS 2

/* Fills the last PROVENANCE_FIELDS fields of a part, or of a schema if `file` is NULL. */
void provenance_fill(struct field *fields, const struct span *file);

/* The value of _file in the root of such a table's part. */
struct span provenance_file(const struct field *root);
