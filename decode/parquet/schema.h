/* The footer's flat list of schema elements, made into a tree of fields and a list of leaves. */
#pragma once

#include "base/cursor.h"
#include "parquet/footer.h"

/* Reads a list<SchemaElement> and sets the footer's root and leaves. */
MUST_CHECK enum status schema_read(struct cursor *in, struct footer *footer, struct error *error);
