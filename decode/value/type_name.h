/* Types as people read them: `decimal(9, 2)`, `timestamp(ms, UTC)`, `list<string not null>`. */
#pragma once

#include "base/buffer.h"
#include "value/field.h"

/* Appends the type of a field of any shape. Members' names come as their raw bytes. */
void type_name_append(const struct field *field, struct buffer *out);
