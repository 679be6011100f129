/* What a table holds, for people and for programs. */
#pragma once

#include "base/buffer.h"
#include "table/table.h"

/* Appends schema.txt. */
MUST_CHECK enum status describe_schema(struct table *table, struct buffer *out,
                                       struct error *error);

/* Appends metadata.json. */
MUST_CHECK enum status describe_metadata(struct table *table, struct buffer *out,
                                         struct error *error);
